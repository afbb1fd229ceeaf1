// Command clubtools serves the club's tools over MCP, for running the assistant by hand.
package main

import (
	"cmp"
	"log"
	"net/http"
	"os"

	"github.com/redspec-go/redspec/example_agent/club"
)

func main() {
	log.Fatal(http.ListenAndServe("127.0.0.1:"+cmp.Or(os.Getenv("PORT"), "8081"), club.Handler(new(club.New()))))
}
