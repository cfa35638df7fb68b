package differential

// kind is a sort of value that suits a parameter. In a form, «name» stands for
// an expression of that kind. Forms are separated by " | ".
type kind struct {
	known   string // literals
	unknown string // unknown, partly unknown and null values
	forms   string // ways to compute one
	like    string // the kind whose unknowns stand in for this one's
}

var grammar = map[string]kind{
	"s": {
		known:   `"a" | "b" | "" | "ab-c" | "Hello, wörld" | " x\n" | "1" | "true" | "a,b" | "é́" | local.secret`,
		unknown: `local.str | local.str | local.id | local.prefixed | local.secret_str | tostring(null)`,
		forms: `"x${«s»}" | "${«s»}" | "${«s»}-${«n»}" | "p-${«a»}${«b»}" | "%{ if «b» }y%{ else }${«s»}%{ endif }" |
			"%{ for v in «l» }${v},%{ endfor }" | "<%{ for k, v in «m» }${k}${v}%{ endfor }" |
			«l»[«i»] | «l»[0] | «m»[«key»] | «m»["a"] | «m».a | «o».a | «o»[«key»] | «os»[«i»].a |
			abspath(«file») | basename(«file») | dirname(«file») | pathexpand(«s») |
			base64decode(«base64») | base64encode(«s») | base64gzip(«s») | base64gunzip(base64gzip(«s»)) | base64gunzip(«base64») |
			base64sha256(«s») | base64sha512(«s») | md5(«s») | sha1(«s») | sha256(«s») | sha512(«s») |
			bcrypt(«s») | bcrypt(«s», «n») | uuid() | timestamp() | substr(plantimestamp(), 0, min(abs(«i»), 3)) | uuidv5(«namespace», «s») | rsadecrypt(«base64», «s») |
			chomp(«s») | lower(«s») | upper(«s») | title(«s») | strrev(«s») | trimspace(«s») | indent(«i», «s») |
			trim(«s», «s») | trimprefix(«s», «s») | trimsuffix(«s», «s») | substr(«s», «n», «n») | replace(«s», «old», «s») |
			cidrhost(«cidr», «n») | cidrnetmask(«cidr») | cidrsubnet(«cidr», «i», «n») |
			coalesce(«s», «s») | coalesce(«s») | element(«l», «n») | join(«s», «l») | join(",", «l», «l») |
			lookup(«m», «key») | lookup(«m», «key», «s») | lookup(«m», «key», null) | one(«l») |
			file(«file») | filebase64(«file») | filebase64sha256(«file») | filebase64sha512(«file») |
			filemd5(«file») | filesha1(«file») | filesha256(«file») | filesha512(«file») |
			format(«format», «a») | format("%s-%d", «s», «n») | format("%s%s", «l»...) | format(«s») |
			formatdate(«layout», «time») | timeadd(«time», «duration») | jsonencode(«a») | yamlencode(«a») |
			regex(«pattern», «s») | tostring(«a») | urlencode(«s») | urldecode(«escaped») |
			textencodebase64(«s», «charset») | textdecodebase64(«base64», «charset») |
			templatefile(«templatefile», «variables») | templatestring(«templatestring», «variables»)`,
	},
	"n": {
		known:   `0 | 1 | 2 | 3 | (-1) | 1.5 | 0.1 | 255 | 12345678901234567890123`,
		unknown: `local.num | local.small | length(local.split) | length(local.part_set) | tonumber(null)`,
		forms: `(«n» + «n») | («n» - «n») | («n» * «n») | («n» / «n») | («n» % «n») | (-«n») | «o».b |
			abs(«n») | ceil(«n») | floor(«n») | signum(«n») | log(«n», «n») | pow(«n», «i») | max(«n», «n») | min(«n», «n») | max(«ns»...) |
			length(«l») | length(«m») | length(«s») | length(«a») | index(«l», «s») | index(«ns», «a») | sum(«ns») | sum(«a») |
			parseint(«digits», «base») | tonumber(«a») | timecmp(«time», «time») | coalesce(«n», «n»)`,
	},
	"b": {
		known:   `true | false`,
		unknown: `local.bool | local.bool | local.secret_bool | (local.str == "a") | tobool(null)`,
		forms: `(«b» && «b») | («b» || «b») | («b» && «a».x) | («a».x || «b») | (!«b») |
			(«s» == «s») | («a» == «a») | («a» != «a») | («a» != null) | («l» == «l») | («m» != «m») | («n» == «n») |
			(«n» < «n») | («n» <= «n») | («n» > «n») | («n» >= «n») |
			alltrue(«bs») | anytrue(«bs») | can(«a») | can(«m».a) | can(«l»[«i»]) | contains(«l», «s») | contains(«a», «a») |
			startswith(«s», «s») | endswith(«s», «s») | strcontains(«s», «s») | fileexists(«file») | fileexists("absent") |
			issensitive(«a») | tobool(«a») | cidrcontains(«cidr», «address»)`,
	},
	"l": {
		known: `[] | ["a"] | ["a", "b", "a"] | ["a", null, ""] | tolist(["b", "a"]) | toset(["b", "a"]) | tolist([]) | compact([""]) | local.secret_tuple`,
		unknown: `local.list | local.split | local.pair | local.some | local.set | local.tuple | local.part_tuple | local.part_list |
			local.part_set | (true ? null : tolist(["a"]))`,
		forms: `[«s»] | [«s», «s»] | [«s», «a»] | [for v in «l» : v] | [for k, v in «m» : "${k}${v}"] | [for v in «l» : «s» if «b»] |
			[for i, v in «l» : i if v != «s»] | [for v in «a» : v] | «s»[*] | «l»[*] | «a»[*] | «os»[*].a | «os».*.a | «o»[*].a |
			cidrsubnets(«cidr», «i», «i») | cidrsubnets(«cidr») | coalescelist(«l», «l») | compact(«l») | concat(«l», «l») | concat(«l», «ns») | concat(«ls»...) |
			distinct(«l») | flatten(«ls») | flatten([«a», «l»]) | formatlist(«format», «l») | formatlist("%s=%s", «l», «a») |
			keys(«m») | values(«m») | keys(«o») | values(«o») | matchkeys(«l», «l», «l») | reverse(«l») | slice(«l», «i», «i») | slice(«l», 0, 1) | sort(«l») |
			setintersection(«l», «l») | setsubtract(«l», «l») | setunion(«l», «l») | split(«s», «s») | regexall(«pattern», «s») |
			tolist(«l») | toset(«l») | tolist(«a») | toset(«a») | fileset(«dir», «glob»)`,
	},
	"m": {
		known:   `{} | { a = "x" } | { a = "x", b = null } | tomap({ a = "x", c = "y" }) | tomap({}) | local.secret_object`,
		unknown: `local.map | local.part_map | local.part_object | local.object | (true ? null : tomap({ a = "x" })) | (true ? null : { a = "x" })`,
		forms: `{ a = «s» } | { a = «s», b = «a» } | { («key») = «s» } | { "${«s»}x" = «s», a = "y" } | { for v in «l» : v => «s» } |
			{ for k, v in «m» : k => v if «b» } | { for k, v in «m» : «key» => v } | { for k, v in «m» : v => k... } |
			merge(«m», «m») | merge(«m») | merge(«m», «a») | merge(«os»...) | merge() | tomap(«m») | tomap(«a») | zipmap(«l», «l») | zipmap(["a", «key»], [«s», «a»])`,
	},
	"o": {
		known: `{ a = "x", b = 1 }`, unknown: `local.object`,
		forms: `{ a = «s», b = «n» } | «os»[«i»] | one(«os») | element(«os», «i») | merge(«o», «m»)`,
	},
	"os": {
		known: `[{ a = "x", b = 1 }] | tolist([{ a = "x", b = 1 }, { a = "y", b = 2 }]) | []`, unknown: `local.objects | [local.object]`,
		forms: `[«o», «o»] | tolist([«o»]) | toset([«o», «o»]) | [for v in «l» : { a = v, b = «n» }] | csvdecode(«csv»)`,
	},
	"ns": {
		known: `[1, 2] | [] | tolist([0.1, 3]) | toset([2, 1]) | ["1", 2]`, unknown: `[1, local.num] | range(local.num)`,
		forms: `[«n», «n»] | range(«i») | range(«i», «n») | range(«n», «i», «n») | «os»[*].b`,
	},
	"bs": {
		known: `[] | [true] | [false, true] | ["true", null]`, unknown: `[local.bool, false] | [true, local.bool] | local.split`,
		forms: `[«b», «b»] | [for v in «l» : v == «s»] | toset([«b», «b»])`,
	},
	"ls": {
		known: `[["a"], ["b", "c"]] | [[]]`, unknown: `[local.split, ["a"]] | chunklist(local.split, 1)`,
		forms: `[«l», «l»] | tolist([«l», «l»]) | chunklist(«l», «i») | setproduct(«l», «l») | setproduct(«l», «ns»)`,
	},
	"a": {
		known: `null`, unknown: `local.any | local.secret_any`,
		forms: `jsondecode(«json») | yamldecode(«yaml») | jsondecode(jsonencode(«a»)) | transpose({ a = «l», b = «l» }) | transpose(«m») |
			lookup(«o», «key», «a») | lookup(«a», «key», «a») | element(«a», «i») | coalesce(«a», «a») | one(«a») | «a»[«a»] | «a».a |
			(«b» ? «a» : «a») | convert(«a», «type») | convert(«l», «type») | convert(«m», «type»)`,
	},

	"i":              {like: "n", known: `0 | 1 | 1 | 2 | 4`},
	"base":           {like: "n", known: `2 | 10 | 16 | 63`},
	"key":            {like: "s", known: `"a" | "a" | "b" | "z"`},
	"address":        {like: "s", known: `"10.1.2.3" | "10.1.0.0/24" | "fd00::1" | "010.001.0.9" | "x"`},
	"base64":         {like: "s", known: `"YQ==" | "SABpAA==" | "/w==" | "" | "!"`},
	"charset":        {like: "s", known: `"UTF-8" | "UTF-16LE" | "windows-1252" | "ISO-8859-1" | "GBK" | "nope"`},
	"cidr":           {like: "s", known: `"10.1.0.0/16" | "10.1.2.3/30" | "010.001.0.0/016" | "fd00:00a::/56" | "::ffff:10.0.0.0/104" | "0.0.0.0/0" | "10.0.0.0"`},
	"csv":            {like: "s", known: `"a,b\n1,2\n3,4" | "a,b" | "a,a\n1,2" | ""`},
	"digits":         {like: "s", known: `"10" | "-ff" | "z" | "100000000000000000000001"`},
	"dir":            {like: "s", known: `"." | "dir" | "./dir/" | "dir/sub/.." | "absent"`},
	"duration":       {like: "s", known: `"1h" | "-90m" | "1d"`},
	"escaped":        {like: "s", known: `"a%20b+c" | "%zz" | "a"`},
	"file":           {like: "s", known: `"plain.txt" | "./dir/sub/one.txt" | "dir/binary.bin" | "dir"`},
	"format":         {like: "s", known: `"%s" | "p-%v" | "%q" | "%05.1f" | "%d" | "%t" | "%#v" | "%-4s." | "%[1]s%[1]s" | "%x" | "none"`},
	"glob":           {like: "s", known: `"*.txt" | "**/*.txt" | "**/*.{txt,bin}" | "{plain,sub/one}.txt" | "sub/*" | "*/[a-c]*" | "plain.txt"`},
	"json":           {like: "s", known: `"null" | "1.10" | "[1, \"a\"]" | "{\"a\": {\"b\": null}}" | "{" | "[${local.str}" | "\"${local.str}"`},
	"layout":         {like: "s", known: `"YYYY-MM-DD" | "EEE, DD MMM YY hh:mm:ss ZZZ" | "H'h' aa" | "Q"`},
	"namespace":      {like: "s", known: `"dns" | "url" | "oid" | "x500" | "6ba7b810-9dad-11d1-80b4-00c04fd430c8" | "nope"`},
	"old":            {like: "s", known: `"a" | "" | "/[a-c]+/" | "/(l+)/" | "/(/" | "/"`},
	"pattern":        {like: "s", known: `"[a-z]*" | "(a)(x)?" | "(?P<first>.)" | "^$" | "("`},
	"templatefile":   {like: "s", known: `"greeting.tftpl" | "bare.tftpl" | "looping.tftpl" | "nesting.tftpl" | "broken.tftpl" | "plain.txt"`},
	"templatestring": {like: "s", known: `local.greeting | local.bare | local.looping | local.nesting | "text"`},
	"time":           {like: "s", known: `"2024-02-29T23:30:00Z" | "2024-03-01T01:30:00+02:00" | "2024-03-01T01:30:00.5Z" | "2024-03-01"`},
	"variables":      {like: "m", known: `{} | { a = "x", b = ["y"] }`, forms: `{ a = «s», b = «l» } | { a = «a», b = «m» }`},
	"yaml":           {like: "s", known: `"a: [1, b, ~]" | "- &x {k: yes}\n- *x" | "0x1f" | "" | "a: b: c"`},
}

// anyKind holds the forms that keep the kind of their operands, written «».
const anyKind = `(«b» ? «» : «») | («b» ? «» : «») | («b» ? «» : null) | try(«», «») | try(«») | sensitive(«») | nonsensitive(«») | ephemeralasnull(«»)`

// types are the second arguments of convert.
const types = `string | number | any | list(string) | set(any) | map(string) | list(any) | tuple([string, any]) |
	object({ a = string }) | object({ a = any, z = optional(number) }) | object({ z = optional(string, "d") })`
