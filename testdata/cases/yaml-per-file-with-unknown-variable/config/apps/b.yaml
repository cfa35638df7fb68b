enabled: false
server: https://${cluster}
