enabled: true
server: https://${cluster}
