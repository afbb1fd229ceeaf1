package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
)

//go:embed handbook.md
var handbook string

var searchHandbook = openai.Tool{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{
	Name: "search_handbook", Description: "Look up the club's rules and prices.",
	Parameters: json.RawMessage(`{"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}`),
}}

// How the handbook is cut into the pieces that a search returns. A rule's condition is often in the next sentence, and a model
// cannot state a condition that the search left out.
var (
	bySentence = regexp.MustCompile(`(?m)^#.*$|[^.\s][^.\n]*\.`)
	bySection  = regexp.MustCompile(`## [^#]*`)
)

var word = regexp.MustCompile(`[\pL\d]+`)

// withHandbook answers a search with the piece that has the most words of the query, and passes other calls on.
func withHandbook(piece *regexp.Regexp, call toolCaller) toolCaller {
	pieces := piece.FindAllString(handbook, -1)
	return func(ctx context.Context, tool, args string) (string, error) {
		if tool != searchHandbook.Function.Name {
			return call(ctx, tool, args)
		}
		var asked struct{ Query string }
		if err := json.Unmarshal([]byte(args), &asked); err != nil {
			return "", err
		}
		best, most := "The handbook has nothing on that.", 0
		for _, text := range pieces {
			has := word.FindAllString(strings.ToLower(text), -1)
			shared := slices.DeleteFunc(word.FindAllString(strings.ToLower(asked.Query), -1), func(w string) bool { return !slices.Contains(has, w) })
			if len(shared) > most {
				best, most = text, len(shared)
			}
		}
		return best, nil
	}
}
