package config

// ReadFile returns the bytes of a source or of any other file, by its path from the root module.
// It is nil if the file cannot be read, or is larger than [MaxFileSize].
func (c *Config) ReadFile(name string) []byte {
	if source := c.Source(name); source != nil {
		return source
	}
	content, _, _ := c.workdir.read(name)
	return content
}
