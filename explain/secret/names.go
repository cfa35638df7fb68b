// Package secret finds what may be secret though nothing marks it: an argument that no plan or schema speaks for,
// and the engine's own errors, which quote sensitive values.
//
// It errs towards hiding. What is marked is for package eval to find, and for package present to mask.
package secret

import (
	"slices"
	"strings"
)

// secretEndings are the last words of the arguments that providers hold sensitive.
var secretEndings = []string{
	"password", "passwords", "passwd", "passphrase", "secret", "token", "credential", "credentials", "plaintext", "connection_string",
	"secret_string", "secret_binary", "secret_data", "sensitive_content", "key_material", "key_raw",
	"access_key", "api_key", "client_key", "customer_key", "encrypted_key", "host_key", "preshared_key", "private_key", "raw_key", "secret_key", "shared_key",
}

// payloads are the arguments that hold the secret of a resource type that is made to keep one.
var payloads = []string{"value", "content", "data", "binary_data", "data_json"}

// namesSecret reports whether an argument of a resource type, or of no resource, has the name of a secret.
func namesSecret(resourceType, argument string) bool {
	for _, encoding := range []string{"_base64", "_pem", "_openssh", "_value"} {
		argument = strings.TrimSuffix(argument, encoding)
	}
	if argument == "creation_token" { // it is often the name of the whole, which would then be masked everywhere
		return false
	}
	if slices.Contains(payloads, argument) {
		return slices.ContainsFunc([]string{"secret", "sensitive", "ssm_parameter", "api_key"}, func(word string) bool { return strings.Contains(resourceType, word) })
	}
	return namesWriteOnly(argument) || slices.ContainsFunc(secretEndings, func(ending string) bool {
		start, ends := strings.CutSuffix(argument, ending)
		return ends && (start == "" || strings.HasSuffix(start, "_"))
	})
}

func namesWriteOnly(argument string) bool { return strings.HasSuffix(argument, "_wo") }
