package secret

import (
	_ "embed" // for the recorded arguments
	"slices"
	"strings"
	"sync"
	"unicode"

	"planx/planread/addr"
)

// recordedText is written by internal/cmd/sensitive. Each line is a type, an argument, and "write-only" if it is that.
//
//go:embed recorded.txt
var recordedText string

// recordedArgument is an argument that a provider's schema holds secret.
type recordedArgument struct {
	path      part
	writeOnly bool
}

var recordedByType = sync.OnceValue(func() map[string][]recordedArgument {
	byType := map[string][]recordedArgument{}
	for line := range strings.Lines(recordedText) {
		fields := strings.Fields(line)
		byType[fields[0]] = append(byType[fields[0]], recordedArgument{strings.Split(fields[1], "."), len(fields) > 2})
	}
	return byType
})

// recorded lists the secret arguments that are on record for the type of a resource.
func recorded(r addr.Resource) []recordedArgument {
	if r.Mode == addr.Managed {
		return recordedByType()[r.Type]
	}
	return recordedByType()[r.Mode.String()+"."+r.Type]
}

// secretEndings are the usual suffixes of the names of sensitive arguments.
var secretEndings = []string{
	"password", "passwords", "passwd", "passphrase", "secret", "token", "credential", "credentials", "plaintext", "connection_string",
	"secret_string", "secret_binary", "secret_data", "sensitive_content", "key_material", "key_raw",
	"access_key", "api_key", "client_key", "customer_key", "encrypted_key", "host_key", "preshared_key", "private_key", "raw_key", "secret_key", "shared_key",
}

// switchWords start the names of the flags that are about a secret, such as generate_secret.
var switchWords = []string{"allow", "create", "enable", "generate", "has", "is", "manage", "require", "use"}

// payloads are the arguments that hold the secret of a resource type or a nested block that is made to keep one.
var payloads = []string{"value", "values", "content", "data", "binary_data", "data_json"}

// keeperWords occur in the names of resource types and blocks that are made to store a secret.
var keeperWords = []string{"secret", "sensitive", "secure", "ssm_parameter", "api_key"}

// namesSecret reports whether an argument's name suggests a secret. holder is the type of the resource or of the
// nested block that contains the argument, or "".
func namesSecret(holder, argument string) bool {
	for _, encoding := range []string{"_base64", "_pem", "_openssh", "_value"} {
		argument = strings.TrimSuffix(argument, encoding)
	}
	if slices.Contains(payloads, argument) {
		isKeeper := slices.ContainsFunc(keeperWords, func(word string) bool { return strings.Contains(holder, word) })
		return isKeeper || hasSecretEnding(holder)
	}
	return namesWriteOnly(argument) || hasSecretEnding(argument)
}

func hasSecretEnding(name string) bool {
	firstWord, _, _ := strings.Cut(name, "_")
	if name == "creation_token" || slices.Contains(switchWords, firstWord) { // creation_token only identifies a request
		return false
	}
	return slices.ContainsFunc(secretEndings, func(ending string) bool {
		start, ends := strings.CutSuffix(name, ending)
		return ends && (start == "" || strings.HasSuffix(start, "_"))
	})
}

func namesWriteOnly(argument string) bool { return strings.HasSuffix(argument, "_wo") }

// isAttributeName reports whether the key of a secret map is a plain name, such as password or db_user.
// Such keys are not masked in the sources, which would be unreadable without them.
func isAttributeName(key string) bool {
	return !strings.ContainsFunc(key, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) })
}

// passwordIn returns the password in a source such as git::https://user:password@host/path, as it is written.
func passwordIn(source string) string {
	_, rest, _ := strings.Cut(source, "://")
	authority, _, _ := strings.Cut(rest, "/")
	_, password, _ := strings.Cut(authority[:max(strings.LastIndexByte(authority, '@'), 0)], ":")
	return password
}
