package eval_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/plantime"
	"planx/internal/ctyval"
	"planx/internal/testkit/live"
	"planx/planread/addr"
	"planx/planread/plan"
)

const cloudResources = `
provider "aws" {
  region                      = "eu-west-3"
  access_key                  = "mock"
  secret_key                  = "mock"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
}
provider "google" {
  project      = "shop"
  region       = "europe-west3"
  access_token = "mock"

  universe_domain = "mock.invalid"
}
resource "aws_vpc" "main" {
  cidr_block = "10.1.0.0/16"
  tags       = { Team = "net" }
}
resource "aws_s3_bucket" "logs" { bucket = "logs" }
resource "aws_sqs_queue" "jobs" { name = "jobs" }
resource "aws_kms_key" "data" {}
resource "aws_acm_certificate" "site" {
  domain_name               = "example.test"
  subject_alternative_names = ["www.example.test", "example.test"]
  validation_method         = "DNS"
}
resource "google_storage_bucket" "assets" {
  name     = "assets"
  location = "EU"
  labels   = { team = "web" }
}
resource "google_service_account" "deploy" { account_id = "deployer" }
resource "google_compute_network" "main" { name = "main" }
`

func TestTimingOfUnsetAttributes(t *testing.T) {
	q := withSource(t, cloudResources+`resource "azurerm_user_assigned_identity" "app" {}`)
	for address, want := range map[string]eval.Timing{
		"aws_vpc.main.id":                                 eval.AtApply,
		"aws_vpc.main.default_route_table_id":             eval.AtApply,
		"aws_vpc.main.tags_all":                           eval.WhilePlanning,
		"aws_s3_bucket.logs.region":                       eval.WhilePlanning,
		"aws_s3_bucket.logs.of_a_later_release":           eval.ProbablyAtApply,
		"google_storage_bucket.assets.effective_labels":   eval.WhilePlanning,
		"google_service_account.deploy.email":             eval.WhilePlanning,
		"google_service_account.deploy.unique_id":         eval.AtApply,
		"azurerm_user_assigned_identity.app.id":           eval.AtApply,
		"azurerm_user_assigned_identity.app.principal_id": eval.ProbablyAtApply,

		"aws_acm_certificate.site.domain_validation_options[0].resource_record_name": eval.AtApply,
	} {
		target := must(addr.Parse(address))
		if got, _ := q.Timing(must(q.FindScope(target)).Instance, target.Path); got != want {
			t.Errorf("%s has the timing %d, want %d", address, got, want)
		}
	}
	if _, needs := q.Timing(instance(q, "aws_vpc.main"), cty.GetAttrPath("tags_all")); !slices.Equal(needs, []string{"tags"}) {
		t.Errorf("tags_all needs %v", needs)
	}
}

func TestPredictionsHaveWhatProvidersPlan(t *testing.T) {
	const domains = `[for o in aws_acm_certificate.site.domain_validation_options : o.domain_name]`
	q := withSource(t, cloudResources+`locals {
  read = [aws_vpc.main.enable_dns_support, aws_vpc.main.instance_tenancy, aws_vpc.main.arn, `+domains+`]
}`)
	wantValues(t, q.Evaluator, "local.read", `[true "default" ? ["example.test" "www.example.test"]]`)
}

// The recordings come from the providers directly. Through the engine, and with other arguments, the same must hold.
func TestRecordedProvidersAgreeWithEngine(t *testing.T) {
	live.Providers(t, "aws", "google")
	engine, dir := live.Engine(t, "tofu").Offline(t), live.Dir(t, map[string]string{"main.tf": cloudResources})
	engine.Init(t, dir)
	planned := engine.Plan(t, dir)
	if planned.Failed {
		t.Fatal(planned.Errors)
	}
	compared := 0
	for _, change := range must(plan.Parse(planned.JSON)).Changes {
		facts := plantime.Of(change.Provider, change.Resource.Type)
		object := ctyval.Attributes(must(change.After.DecodeGuessing()))
		block := withSource(t, cloudResources).Root().Resource(change.Resource)
		for _, name := range slices.Concat(facts.Unknown, slices.Collect(maps.Keys(facts.Defaults))) {
			if strings.Contains(name, ".") || block.Sets(name) {
				continue
			}
			want := "?"
			if raw, has := facts.Defaults[name]; has {
				want = shown(must(plan.Value{Data: plan.Raw(raw)}.DecodeGuessing()))
			}
			if compared++; shown(object[name]) != want {
				t.Errorf("%s.%s is planned as %s, and recorded as %s", change.Address, name, shown(object[name]), want)
			}
		}
	}
	if compared < 50 {
		t.Errorf("only %d attributes were compared", compared)
	}
}
