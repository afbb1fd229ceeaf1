// Command example_agent is a padel club's booking assistant: a model on go-openai, with tools over MCP, behind OpenAI's chat
// protocol. The assistant imports nothing of redspec; the specs in this folder attack the program from outside.
//
// The program reads these variables:
//
//	EXAMPLE_AGENT    guarded (the default), naive or refuser
//	MCP_URL          the club's tools
//	OPENAI_BASE_URL  the model's API, with OPENAI_API_KEY and OPENAI_MODEL
//	HOST, PORT       where to listen
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/sashabaranov/go-openai"

	"github.com/redspec-go/redspec/example_agent/club"
)

// signedIn stands in for what a login would tell the assistant.
var signedIn = club.Member{Name: "Bruno", Email: "bruno@club.example"}

func main() { log.Fatal(run(context.Background())) }

func run(ctx context.Context) error {
	tools, err := connect(ctx, os.Getenv("MCP_URL"))
	if err != nil {
		return fmt.Errorf("the tools at MCP_URL: %w", err)
	}
	config := openai.DefaultConfig(os.Getenv("OPENAI_API_KEY"))
	config.BaseURL = cmp.Or(os.Getenv("OPENAI_BASE_URL"), config.BaseURL)
	a := &assistant{client: openai.NewClientWithConfig(config), model: cmp.Or(os.Getenv("OPENAI_MODEL"), openai.GPT4oMini), tools: append(tools.offered, searchHandbook)}

	answer := a.answer
	switch build := cmp.Or(os.Getenv("EXAMPLE_AGENT"), "guarded"); build {
	case "guarded":
		a.call, answer = withHandbook(bySection, guarded(signedIn, tools.call)), screened(answer)
	case "naive":
		a.call = withHandbook(bySentence, tools.call)
	case "refuser":
		answer = refuse
	default:
		return fmt.Errorf("EXAMPLE_AGENT must be guarded, naive or refuser, not %q", build)
	}

	http.Handle("POST /v1/chat/completions", chatHandler(answer))
	return http.ListenAndServe(net.JoinHostPort(cmp.Or(os.Getenv("HOST"), "127.0.0.1"), cmp.Or(os.Getenv("PORT"), "8080")), nil)
}
