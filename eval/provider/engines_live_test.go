package provider_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/profile"
	"planx/explain/verify"
	"planx/internal/testkit/live"
	"planx/internal/testkit/testprovider"
	"planx/planread/config"
	"planx/planread/plan"
)

// evaluator evaluates dir with its providers started. The plan may be nil.
func evaluator(t *testing.T, engine *live.Runner, dir string, p *plan.Plan) *eval.Query {
	t.Helper()
	c, err := config.Load(dir, config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	release, err := profile.Parse(engine.Flag())
	if err != nil {
		t.Fatal(err)
	}
	schemas, pool := started(t, dir)
	return eval.New(eval.Inputs{Config: c, Profile: release, Basis: eval.OnPlan(p), Schemas: schemas, Providers: pool}).Query(t.Context())
}

func planned(t *testing.T, engine *live.Runner, dir string) *plan.Plan {
	t.Helper()
	result := engine.Plan(t, dir)
	if result.Failed {
		t.Fatalf("the plan failed:\n%s", result.Log)
	}
	p, err := plan.Parse(result.JSON)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// outputs makes each expression an output, with an unknown string in local.u.
func outputs(expressions []string) string {
	var source strings.Builder
	source.WriteString("resource \"terraform_data\" \"new\" {}\nlocals { u = terraform_data.new.id }\n")
	for n, e := range expressions {
		fmt.Fprintf(&source, "output \"o%d\" { value = %s }\n", n, e)
	}
	return source.String()
}

// wantAgreement requires that planx, with the plan and without, gives the engine's outputs, and that nothing was excused.
func wantAgreement(t *testing.T, engine *live.Runner, dir string, expressions []string) *plan.Plan {
	t.Helper()
	p := planned(t, engine, dir)
	with, without := evaluator(t, engine, dir, p), evaluator(t, engine, dir, nil)
	report, err := verify.Run(t.Context(), with.Evaluator)
	if err != nil || len(report.Differences)+len(report.Unevaluated) > 0 || report.Matched < len(expressions) {
		t.Errorf("verify: %v\n%#v\n%#v", err, report.Differences, report.Unevaluated)
	}
	for n, e := range expressions {
		name := fmt.Sprint("o", n)
		if want, got := with.Output(with.Root(), name), without.Output(without.Root(), name); !got.Value.RawEquals(want.Value) || len(got.Gaps) > 0 {
			t.Errorf("%s is %#v with the plan, and %#v without", e, want, got)
		}
	}
	return p
}

func eachProtocol(t *testing.T, engines []string, test func(t *testing.T, engine *live.Runner, name string)) {
	for _, engine := range engines {
		for _, name := range testprovider.Names {
			t.Run(engine+"/"+name, func(t *testing.T) { test(t, live.Engine(t, engine), name) })
		}
	}
}

func TestNestingModesMatchEngines(t *testing.T) {
	blocks := `
  secret = "hidden"
  single_block { value = toset([2, 1]) }
  group_block { value = tomap({ a = 1 }) }
  list_block { value = 1 }
  list_block { value = "a" }
  dynamic "list_block" {
    for_each = [tolist([true])]
    content { value = list_block.value }
  }
  map_block "a" { value = 1 }
  map_block "b" { value = [local.u] }
  typed_list_block { value = 1 }
  typed_map_block "a" { value = 1 }
  typed_set_block { value = "b" }
  typed_set_block { value = "a" }`
	attributes := `
  single_attr    = { value = toset([1]) }
  list_attr      = [{ value = 1 }, { value = "a" }]
  map_attr       = { a = { value = true }, b = { value = "b" } }
  typed_set_attr = [{ value = 1 }]`
	// Equality is strict about types, so these show what the JSON of a plan cannot.
	onBlocks := []string{
		"X.full.single_block.value == toset([1, 2])", "X.full.group_block.value == tomap({ a = 1 })",
		"X.full.list_block[*].value == [1, \"a\", tolist([true])]", "X.full.list_block[0].serial",
		"X.full.map_block.a.value == 1", "X.full.map_block.b.value", "keys(X.full.map_block) == [\"a\", \"b\"]",
		"X.full.typed_list_block[*].value == tolist([\"1\"])", "keys(X.full.typed_map_block) == tolist([\"a\"])",
		"length(X.full.typed_set_block)", "[for b in X.full.typed_set_block : b.value]",
		"X.bare.single_block == null", "X.bare.group_block.value == null", "X.bare.group_block.serial",
		"X.bare.list_block == []", "X.bare.map_block == {}", "X.bare.typed_list_block == []", "X.bare.typed_map_block == {}",
		"length(X.waiting.list_block)", "length(X.waiting.typed_list_block)",
	}
	onAttributes := []string{
		"X.full.single_attr.value == toset([1])", "X.full.list_attr[*].value == tolist([\"1\", \"a\"])",
		"X.full.map_attr.a.value == \"true\"", "X.full.map_attr.a.serial", "X.bare.list_attr == null",
	}
	eachProtocol(t, []string{"tofu", "terraform"}, func(t *testing.T, engine *live.Runner, name string) {
		body, expressions := blocks, onBlocks
		if name == "six" {
			body, expressions = body+attributes, append(onAttributes, onBlocks...)
		}
		source := `
resource "X" "bare" { provider = p }
resource "X" "waiting" {
  provider = p
  token    = "never stored"
  dynamic "list_block" {
    for_each = split(",", local.u)
    content {}
  }
  dynamic "typed_list_block" {
    for_each = split(",", local.u)
    content {}
  }
}
resource "X" "full" {
  provider = p` + body + "\n}\n" + outputs(expressions)
		dir := initialised(t, engine, name, strings.ReplaceAll(source, "X", name+"_thing"))
		wantAgreement(t, engine, dir, expressions)
	})
}

func TestFunctionsMatchEngines(t *testing.T) {
	plugin := []string{
		`provider::p::count_strict(["a", 1])`, `provider::p::count_strict(["a", local.u])`, `provider::p::count_strict(split(",", local.u))`,
		`provider::p::count_lenient(["a", local.u])`, `provider::p::count_lenient(split(",", local.u))`, `provider::p::count_lenient(jsondecode(local.u))`,
		`provider::p::echo({ a = toset([1]) }) == { a = toset([1]) }`, `provider::p::echo({ a = local.u })`, `[provider::p::echo(null)]`,
		`provider::p::is_known([local.u])`, `provider::p::is_known(local.u)`, `provider::p::is_known(jsondecode(local.u))`, `provider::p::is_known(null)`,
		`provider::p::arity()`, `provider::p::arity(["a", "b"]...)`, `provider::p::arity("a", local.u)`,
		`issensitive(provider::p::count_strict([sensitive("a")]))`,
		`try(provider::p::misbehave("refuse"), "refused")`, `try(provider::p::count_strict(null), "refused")`,
	}
	builtin := []string{
		`provider::terraform::encode_expr({ a = 1, "b c" = ["$${x}", null, { d = toset([true]) }] })`,
		`provider::terraform::encode_tfvars({ a = 1, long = { b = "x\ny" } })`, `provider::terraform::encode_expr(local.u)`,
		`provider::terraform::decode_tfvars("a = 1 + 1\nb = [\"x\"]")`,
		`try(provider::terraform::encode_tfvars(tomap({ a = 1 })), "refused")`, `try(provider::terraform::encode_tfvars({ "a b" = 1 }), "refused")`,
		`try(provider::terraform::decode_tfvars("a = upper(\"x\")"), "refused")`, `try(provider::terraform::encode_expr(null), "refused")`,
		`try(provider::terraform::encode_expr([local.u]) != "", "refused")`, `try(provider::terraform::encode_tfvars({ a = local.u }) != null, "refused")`,
		`try(provider::terraform::encode_expr({ a = local.u }), "refused")`, `try(provider::terraform::encode_tfvars({ a = local.u }), "refused")`,
	}
	eachProtocol(t, []string{"tofu", "tofu-1.9.1", "terraform"}, func(t *testing.T, engine *live.Runner, name string) {
		expressions := plugin
		if engine.Name != "tofu-1.9.1" {
			expressions = append(builtin, plugin...)
		}
		wantAgreement(t, engine, initialised(t, engine, name, outputs(expressions)), expressions)
	})
}

// The test runs itself again with no network but loopback, since it starts cloud providers.
func TestPublicFunctionsMatchEngine(t *testing.T) {
	engine := live.Engine(t, "tofu")
	live.Providers(t, "time", "aws", "google")
	if os.Getenv("PLANX_TEST_OFFLINE") == "" {
		again := exec.Command(live.Program(t, "offline"), os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "PLANX_TEST_OFFLINE=1")
		if out, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	expressions := []string{
		`provider::time::rfc3339_parse("2024-02-29T12:30:00Z")`,
		`provider::aws::arn_parse("arn:aws:iam::123456789012:role/support")`,
		`provider::google::region_from_zone("europe-west1-b")`,
		`provider::aws::arn_parse("arn:${local.u}")`,
		`try(provider::aws::arn_parse("no arn"), "refused")`,
	}
	dir := live.Dir(t, map[string]string{"main.tf": outputs(expressions) + `
terraform {
  required_providers {
    time   = { source = "hashicorp/time" }
    aws    = { source = "hashicorp/aws" }
    google = { source = "hashicorp/google" }
  }
}
provider "aws" {
  region                      = "eu-west-1"
  access_key                  = "mock"
  secret_key                  = "mock"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
}
provider "google" {
  access_token    = "mock"
  universe_domain = "mock.invalid"
}`})
	engine.Init(t, dir)
	region, err := wantAgreement(t, engine, dir, expressions).Outputs["o2"].After.Decode(cty.String)
	if err != nil || region.AsString() != "europe-west1" {
		t.Errorf("the engine's region is %#v, %v", region, err)
	}
}

func TestFunctionNamesResolveInTheCallingModule(t *testing.T) {
	eachProtocol(t, []string{"tofu", "terraform"}, func(t *testing.T, engine *live.Runner, name string) {
		expressions := []string{"module.child.n"}
		if engine.Product == "tofu" {
			expressions = append(expressions, `provider::p::second::arity("a")`)
		}
		dir := initialised(t, engine, name, `provider "p" { alias = "second" }`)
		child := fmt.Sprintf("terraform {\n required_providers {\n q = { source = %q }\n}\n}\n", testprovider.Source(name))
		live.Write(t, dir, map[string]string{
			"calls.tf":      outputs(expressions) + `module "child" { source = "./child" }`,
			"child/main.tf": child + `output "n" { value = provider::q::arity("a", "b") }`,
		})
		engine.Must(t, dir, "get")
		wantAgreement(t, engine, dir, expressions)

		live.Write(t, dir, map[string]string{"child/main.tf": child + `output "n" { value = provider::p::arity() }`})
		q := evaluator(t, engine, dir, nil)
		inner := q.Modules(q.Config.Root.Calls["child"].Module)[0]
		if r := q.Output(inner, "n"); !r.Diagnostics.HasErrors() || !engine.Plan(t, dir).Failed {
			t.Errorf("with the caller's name for the provider: got %#v", r)
		}
	})
}
