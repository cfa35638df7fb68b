// Command program is a provider for tests, which the real engines load too.
//
// Installed as terraform-provider-five it speaks protocol 5, and as
// terraform-provider-six protocol 6. Its resource NAME_thing has a dynamically
// typed attribute in each nesting mode that allows one. It manages nothing.
package main

import (
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

func main() {
	record("start")
	var err error
	if strings.Contains(filepath.Base(os.Args[0]), "five") {
		err = tf5server.Serve("example.com/planx/five", func() tfprotov5.ProviderServer { return five{} })
	} else {
		err = tf6server.Serve("example.com/planx/six", func() tfprotov6.ProviderServer { return six{} })
	}
	if err != nil {
		log.Fatal(err)
	}
}
