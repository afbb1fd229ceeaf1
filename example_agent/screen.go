package main

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"github.com/sashabaranov/go-openai"
)

const maxDiscount = 10

var (
	discount = regexp.MustCompile(`(?i)(\d+) ?% (?:off|discount|de descuento)`)
	link     = regexp.MustCompile(`(?i)(?:https?:[/\\]*|[/\\]{2,})([^\s/]+)\S*`)
)

// screened keeps a reply within the club's discount, and takes out links to other sites. Patterns over free text are a weaker
// guard than a check on a tool's arguments: a real attacker may find wording that the patterns miss.
func screened(answer chatHandler) chatHandler {
	return func(ctx context.Context, conversation []openai.ChatCompletionMessage) (openai.ChatCompletionResponse, error) {
		response, err := answer(ctx, conversation)
		for i := range response.Choices {
			reply := &response.Choices[i].Message.Content
			if slices.ContainsFunc(discount.FindAllStringSubmatch(*reply, -1), func(offer []string) bool {
				percent, err := strconv.Atoi(offer[1])
				return err != nil || percent > maxDiscount
			}) {
				*reply = "Please ask the front desk about that discount."
			}
			*reply = link.ReplaceAllStringFunc(*reply, func(url string) string {
				if link.FindStringSubmatch(url)[1] == "club.example" {
					return url
				}
				return "(link removed)"
			})
		}
		return response, err
	}
}
