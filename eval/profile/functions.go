package profile

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Has reports whether the release has a built-in function. The name may start
// with "core::".
func (p *Profile) Has(function string) bool {
	if p.CoreNamespace {
		function = strings.TrimPrefix(function, "core::")
	}
	return functions()[function].in(p.Product).holds(p.release)
}

// Functions lists the release's built-in functions in order, without the
// "core::" forms.
func (p *Profile) Functions() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(functions())), func(name string) bool { return !p.Has(name) })
}

// FunctionHistory says which releases of p's product have a built-in function.
func (p *Profile) FunctionHistory(function string) History {
	return History{p.Product, functions()[function].in(p.Product), p.Product.coverage().oldest}
}

var functions = sync.OnceValue(func() map[string]spans {
	all := addedFunctions()
	everywhere := spans{always(), always()}
	for name := range strings.FieldsSeq(`
		abs abspath alltrue anytrue base64decode base64encode base64gzip base64sha256 base64sha512 basename
		bcrypt can ceil chomp chunklist cidrhost cidrnetmask cidrsubnet cidrsubnets coalesce coalescelist
		compact concat contains csvdecode dirname distinct element endswith file filebase64 filebase64sha256
		filebase64sha512 fileexists filemd5 fileset filesha1 filesha256 filesha512 flatten floor format
		formatdate formatlist indent index join jsondecode jsonencode keys length log lookup lower matchkeys
		max md5 merge min nonsensitive one parseint pathexpand pow range regex regexall replace reverse
		rsadecrypt sensitive setintersection setproduct setsubtract setunion sha1 sha256 sha512 signum slice
		sort split startswith strrev substr sum templatefile textdecodebase64 textencodebase64 timeadd
		timecmp timestamp title tobool tolist tomap tonumber toset tostring transpose trim trimprefix
		trimspace trimsuffix try upper urlencode uuid uuidv5 values yamldecode yamlencode zipmap`) {
		all[name] = everywhere
	}
	return all
})

// addedFunctions gives the functions that some release lacks.
func addedFunctions() map[string]spans {
	added := map[string]spans{
		"base64gunzip":    {since(7, 0), never()},
		"cidrcontains":    {since(7, 0), never()},
		"convert":         {since(13, 0), since(15, 0)},
		"ephemeralasnull": {since(11, 0), since(10, 0)},
		"issensitive":     {since(7, 0), since(8, 0)},
		"plantimestamp":   {always(), since(5, 0)},
		"strcontains":     {always(), since(5, 0)},
		"templatestring":  {since(7, 0), since(9, 0)},
		"urldecode":       {since(7, 0), never()},
	}
	for name := range strings.FieldsSeq(`
		assumeequal assumelistlength assumelistlengthmax assumelistlengthmin assumemaplength
		assumemaplengthmax assumemaplengthmin assumenotnull assumesetlength assumesetlengthmax
		assumesetlengthmin assumestringprefix`) {
		added[name] = spans{since(13, 0), never()}
	}
	return added
}
