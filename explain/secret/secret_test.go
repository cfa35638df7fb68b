package secret_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/rogpeppe/go-internal/txtar"

	"planx/eval"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
)

// In these files, each text that starts with "no" must be masked, and each that starts with "ok" must be shown.
var (
	hidden = regexp.MustCompile(`\bno\d+|\b909\d`)
	shown  = regexp.MustCompile(`\bok\d+`)
)

func filesOf(archive string) map[string]string {
	files := map[string]string{}
	for _, f := range txtar.Parse([]byte("-- main.tf --\n" + archive)).Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

func open(t *testing.T, files map[string]string) *project.Project {
	t.Helper()
	return opened.With(t, project.Options{Dir: live.Dir(t, files), Engine: "tofu@1.11.5"})
}

func quoted(p *project.Project, name, content string) string {
	var lines []string
	for _, line := range p.Presenter.Quote(hcl.Range{Filename: name, End: hcl.Pos{Byte: len(content)}}) {
		lines = append(lines, string(line.Text))
	}
	return strings.Join(lines, "\n")
}

var writtenSecrets = map[string]string{
	"marked in place": `
locals {
  pin    = sensitive("no1")
  number = core::sensitive(9090)
  joined = sensitive("no2${local.inner}")
  inner  = "no3"
  looped = [for s in ["no4"] : sensitive(s)]
  picked = sensitive(var.mode == "ok1" ? "no5" : "no6")
  keyed  = sensitive({ "no7-key" = "no8", password = "no9" })
  text   = sensitive(<<-EOT
    no10
    no11
  EOT
  )
  beside = ["ok2", sensitive("no12"), "ok3"]
}
variable "mode" { default = "ok4" }`,

	"declared": `
variable "unused_default" {
  sensitive = true
  default   = "no1"
}
variable "db" {
  sensitive = true
  type      = object({ user = string, pin = optional(number, 9091) })
}
variable "by_user" {
  ephemeral = true
  type      = map(string)
}
variable "plain" {}
module "m" {
  source = "./m"
  secret = var.plain
  name   = "ok1"
}
output "o" {
  value     = "no2"
  sensitive = true
}
-- m/main.tf --
variable "secret" { sensitive = true }
variable "name" {}
resource "terraform_data" "x" { input = [var.name, "ok2 ${var.secret}"] }
-- terraform.tfvars --
unused_default = "no3"
db             = { user = "no4", pinn = 9092 }
by_user        = { no5 = "no6" }
plain          = "no7" # was no8
misspelled     = "no9"
-- a.auto.tfvars.json --
{"db": {"user": "no10"}}`,

	"only feeds a sensitive argument": `
variable "users" {}
variable "name" {}
variable "password" {}
variable "hashed" {}
locals { db = merge({ password = "no1", engine = "ok1" }, { port = "ok2" }) }
resource "aws_db_instance" "a" {
  for_each   = { for u in var.users : u.name => u }
  username   = each.value.role
  password   = "${var.name}${each.value.password}${lookup(local.db, "password", "no2")}${var.password}${var.hashed}"
  engine     = local.db.engine
  identifier = lower(var.name)
  manage     = var.password == null
  tags       = { version = sha256(var.hashed) }
}
-- terraform.tfvars --
users    = [{ name = "ok3", role = "ok4", password = "no3" }]
name     = "ok5"
password = "no4"
hashed   = "no5"`,

	"through a module and a dynamic block": `
module "m" {
  source   = "./m"
  for_each = { ok1 = { token = "no1", url = "ok2" } }
  hooks    = [each.value]
}
resource "x_thing" "a" { api_key = module.m["ok1"].generated }
-- m/main.tf --
variable "hooks" {}
resource "x_thing" "a" {
  dynamic "hook" {
    for_each = flatten([var.hooks])
    content {
      token = hook.value.token
      url   = hook.value.url
    }
  }
}
output "generated" { value = "no2" }`,

	"named or recorded": `
terraform {
  backend "http" {
    address  = "ok1"
    password = "no1"
  }
}
provider "aws" {
  region     = "ok2"
  secret_key = "no2"
}
module "absent" {
  source   = "git::https://ok3:no3@git.invalid/net.git"
  password = "no4"
}
resource "helm_release" "block" {
  set_sensitive {
    name  = "ok4"
    value = "no5"
  }
  set {
    value = "ok5"
  }
}
resource "helm_release" "list" { set_sensitive = [{ name = "ok6", value = "no6" }] }
resource "aws_acm_certificate" "a" {
  private_key = "no7"
  connection {
    host     = "ok7"
    password = "no8"
  }
}
resource "aws_iot_certificate" "recorded" { ca_pem = "no9" }`,

	"data files and templates": `
locals {
  settings = yamldecode(file("${path.module}/settings.yaml"))
  users    = csvdecode(file("users.csv"))
  keys     = { for f in ["a"] : f => file("keys/${f}.pem") }
  json     = jsondecode(file("s.json"))
}
resource "x_thing" "a" {
  name        = local.settings.db.name
  password    = local.settings.db.password
  db_token    = local.settings.db.token
  secret_data = [local.settings.list[*].password, local.settings.keys]
  names       = local.users[*].name
  passwords   = local.users[*].password
  private_key = local.keys.a
  token       = templatefile("token.tftpl", { x = "no1" })
  secret      = local.json.secret
  motd        = templatefile("motd.tftpl", { x = "ok1" })
}
-- settings.yaml --
shared: &shared |
  no7
  no8
db: { name: ok2, password: no2, token: *shared }
list:
  - password: no9
      no10
    name: ok7
  - password: "no11

      no12"
    name: ok8
  - password:
      no13
      no14
keys:
  - >
    no15
other: ok3
-- users.csv --
name,password
ok4,no3
-- keys/a.pem --
no4
-- token.tftpl --
no5 ${x}
-- motd.tftpl --
ok5 ${x}
-- s.json --
{"secret": "no6", "title": "ok6"}`,

	"in JSON syntax": `
-- more.tf.json --
{"locals": {"a": "${sensitive(\"no1\")}", "b": "ok1"}, "variable": {"v": {"sensitive": true, "default": "no2"}}}`,

	"repeated in a comment": `
variable "token" {
  sensitive = true
  default   = "no1-Zx81kkq" # no1-Zx81kkq, ok1
}`,
}

func TestWrittenSecretsAreMaskedInEveryFile(t *testing.T) {
	t.Parallel()
	for name, archive := range writtenSecrets {
		t.Run(name, func(t *testing.T) {
			files := filesOf(archive)
			p := open(t, files)
			for _, file := range slices.Sorted(maps.Keys(files)) {
				text := quoted(p, file, files[file])
				if leak := hidden.FindString(text); leak != "" {
					t.Errorf("%s shows %s:\n%s", file, leak, text)
				}
				if want, got := shown.FindAllString(files[file], -1), shown.FindAllString(text, -1); !slices.Equal(got, want) {
					t.Errorf("%s shows %v, want %v:\n%s", file, got, want, text)
				}
			}
		})
	}
}

func TestAliasesThatMultiplyAreSearchedOnce(t *testing.T) {
	t.Parallel()
	data := "l0: &l0 [{ password: no1 }]\n"
	for level := range 40 {
		data += fmt.Sprintf("l%d: &l%[1]d [*l%d, *l%[2]d]\n", level+1, level)
	}
	p := open(t, map[string]string{"main.tf": `locals { a = sensitive(yamldecode(file("d.yaml")).l40[*].password) }`, "d.yaml": data})
	if spans := p.Presenter.Secrets().InFile("d.yaml", []byte(data)); len(spans) != 1 || data[spans[0].Start:spans[0].End] != "no1" {
		t.Errorf("got %v", spans)
	}
}

func TestValuesFollowTheSameData(t *testing.T) {
	t.Parallel()
	p := open(t, filesOf(writtenSecrets["only feeds a sensitive argument"]))
	q := p.Evaluator.Query(t.Context())
	for text, want := range map[string]string{
		"var.users":                         `[{ name = "ok3", password = (sensitive), role = "ok4" }]`,
		"upper(var.password)":               `(sensitive)`,
		"var.name":                          `"ok5"`,
		"local.db":                          `{ engine = "ok1", password = (sensitive), port = "ok2" }`,
		`aws_db_instance.a["ok3"].password`: `(sensitive)`,
		`aws_db_instance.a["ok3"].engine`:   `"ok1"`,
		`"no4"`:                             `"no4"`,
	} {
		e, _ := eval.ParseExpression(text)
		scope := q.Root().Scope()
		if got := p.Presenter.Value(p.Presenter.ValueOf(scope, e, q.Eval(scope, e).Value)); string(got) != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestEarlierSourcesKeepTheSecretsOfLaterOnes(t *testing.T) {
	t.Parallel()
	const earlier = `variable "v" { default = "no1" }` + "\n" + `resource "terraform_data" "x" { input = [var.v, "ok1"] }`
	now := open(t, map[string]string{"main.tf": "variable \"v\" {\n sensitive = true\n}"})
	then := *open(t, map[string]string{"main.tf": earlier})
	then.Presenter = now.Presenter.For(then.Evaluator)
	if text := quoted(&then, "main.tf", earlier); hidden.MatchString(text) || !shown.MatchString(text) {
		t.Errorf("got %s", text)
	}
}
