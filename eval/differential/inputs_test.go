package differential

// input is a local value that expressions refer to. Unknowns come from uuid(),
// so that no provider is needed and both sides evaluate the same source.
type input struct{ name, source string }

var inputs = []input{
	{"any", `jsondecode(uuid())`},
	{"str", `tostring(uuid())`},
	{"num", `tonumber(uuid())`},
	{"bool", `tobool(uuid())`},
	{"id", `uuid()`},
	{"prefixed", `"ab-${uuid()}"`},
	{"small", `local.bool ? 1 : 3`},
	{"list", `local.bool ? split(",", local.str) : null`},
	{"split", `split(",", local.str)`},
	{"pair", `local.bool ? tolist(["a", "b"]) : tolist(["c", "d"])`},
	{"some", `local.bool ? tolist(["a"]) : tolist(["c", "d"])`},
	{"set", `setunion(local.split, ["a"])`},
	{"map", `zipmap(local.split, local.split)`},
	{"tuple", `local.bool ? ["a", 1] : ["b", 2]`},
	{"object", `local.bool ? { a = "x", b = 1 } : { a = "y", b = 2 }`},
	{"objects", `local.bool ? tolist([{ a = "x", b = 1 }]) : []`},
	{"part_tuple", `["a", local.str]`},
	{"part_list", `tolist([local.str, "b"])`},
	{"part_set", `toset(["a", local.str])`},
	{"part_map", `tomap({ a = "k", b = local.str })`},
	{"part_object", `{ a = "k", b = local.str, c = local.any }`},
	{"secret", `sensitive("a")`},
	{"secret_str", `sensitive(local.str)`},
	{"secret_any", `sensitive(local.any)`},
	{"secret_bool", `sensitive(local.bool)`},
	{"secret_tuple", `["a", local.secret]`},
	{"secret_object", `{ a = local.secret, b = "k" }`},
	{"greeting", `"Hi, $${a}!"`},
	{"bare", `"$${a}"`},
	{"looping", `"%%{ for k, v in b }$${k}=$${v};%%{ endfor }"`},
	{"nesting", `"$${templatefile(\"plain.txt\", {})}"`},
}

// files lie beside the configuration.
var files = map[string]string{
	"plain.txt":       "plain\n",
	"greeting.tftpl":  "Hi, ${upper(a)}!\n",
	"bare.tftpl":      "${a}",
	"looping.tftpl":   "%{ for v in b ~}\n- ${v}\n%{ endfor ~}\n%{ if a != null }${try(a.x, 0)}%{ endif }",
	"nesting.tftpl":   `${templatefile("greeting.tftpl", { a = a })}`,
	"broken.tftpl":    "${",
	"dir/binary.bin":  "\xff\x00\xfe",
	"dir/sub/one.txt": "one",
	"dir/.hidden.txt": "",
}
