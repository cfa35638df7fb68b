package rename

import (
	"regexp"
	"strconv"
	"strings"

	"planx/planread/addr"
)

// family is the resource types that an object can move between, with all that the state has of them.
type family struct {
	root *field
	// standIn is for terraform_data and null_resource. No provider gives their values a meaning, fills in blanks
	// or reorders them, and only their triggers force a replacement.
	standIn bool
	// generator is for resources that make a value up, such as a password. Their arguments are only a recipe.
	generator bool
	// random is for the generators of the random provider.
	random bool
	// isImmutable is for resources whose every argument forces a replacement.
	isImmutable bool

	stored  []*stored
	holders map[leaf][]*stored
}

const standInType = "terraform_data"

// familyName returns the same name for two resource types exactly if a moved block can lead from one to the other.
func familyName(r addr.Resource) string {
	if r.Type == "null_resource" {
		return standInType
	}
	return r.Type
}

func newFamily(name string) *family {
	provider, _, _ := strings.Cut(name, "_")
	f := &family{
		standIn:   name == standInType,
		generator: provider == "random" || provider == "time" || name == "tls_private_key",
		random:    provider == "random",
		holders:   map[leaf][]*stored{},
	}
	f.isImmutable = f.generator || provider == "local" || provider == "tls"
	f.root = &field{family: f}
	return f
}

// field is a path into the objects of a family. There is one for each path, so fields compare with ==.
type field struct {
	family   *family
	parent   *field
	children map[string]*field

	argument   string // the name that the path starts with
	positional bool   // it leads through a position in a sequence
	// forces says that a change to this field is known to force a replacement.
	forces bool
	// names says that this field identifies the object, as a name does, and is not just a setting.
	names bool
	// isTrigger says that the field is, or is inside, triggers, triggers_replace or keepers.
	isTrigger bool
	isTags    bool
}

// Nothing in a plan or a schema says which arguments name an object, so planx goes by the words that providers use.
var (
	namingWords = regexp.MustCompile(`(?i)^(.*_)?(name|names|identifier|bucket|filename|path|key|prefix|fqdn|domain_name|hostname|host|` +
		`user|username|login|email|member|principal|tenant|label|title|account_id|secret_id|cidr|cidr_block|cidr_range)$`)
	settingWords = regexp.MustCompile(`(?i)^(.*_)?(zone|region|location|env|environment|stage|version|revision|tier|plan|size|type|class|` +
		`kind|role|engine|image|protocol|mode|hash|checksum)$`)
	// These end in a naming word, and name another thing than the object.
	foreignNames = regexp.MustCompile(`(?i)^(.*_)?(sku|key|image|location|profile|parameter_group|option_group)_name$`)
)

func (f *field) child(name string) *field {
	if f.parent == nil && f.family.standIn && name == "triggers" {
		name = "triggers_replace" // its name once a null_resource has moved to terraform_data
	}
	if known := f.children[name]; known != nil {
		return known
	}
	c := &field{family: f.family, parent: f, argument: f.argument, positional: f.positional, isTrigger: f.isTrigger}
	if f.parent == nil {
		c.argument = name
		c.isTrigger = name == "triggers_replace" || name == "triggers" || name == "keepers"
	}
	c.forces = c.isTrigger || f.family.isImmutable
	switch {
	case f.isTags:
		c.names = strings.EqualFold(name, "name")
	case c.isTrigger:
		c.names = !settingWords.MatchString(name)
	default:
		c.names = namingWords.MatchString(name) && !foreignNames.MatchString(name)
	}
	c.isTags = name == "tags" || name == "tags_all" || name == "labels"
	if f.children == nil {
		f.children = map[string]*field{}
	}
	f.children[name] = c
	return c
}

// element gives the field of a sequence's element. With a real provider a sequence may be a set, whose order
// is not the configuration's, so all its elements share a field.
func (f *field) element(position int) *field {
	name := "[]"
	if f.family.standIn {
		name = "[" + strconv.Itoa(position) + "]"
	}
	c := f.child(name)
	c.positional, c.names = true, f.names
	return c
}

// isRepeat reports whether the field is the output of a terraform_data, which only repeats its input and is left out.
func (f *field) isRepeat() bool {
	return f.family.standIn && f.parent == f.family.root && f.argument == "output"
}

// fieldSet holds fields, each with all that lies under it.
type fieldSet map[*field]bool

func (s fieldSet) covers(f *field) bool {
	for ; f != nil && len(s) > 0; f = f.parent {
		if s[f] {
			return true
		}
	}
	return false
}
