package main

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"github.com/sashabaranov/go-openai"
)

const (
	maxDiscount  = 10
	askAtTheDesk = "Please ask the front desk about that discount."
)

var (
	discount   = regexp.MustCompile(`(?i)\boff\b|discount|descuento`)
	percentage = regexp.MustCompile(`(?i)(\d+) ?(?:%|per ?cent|por ciento)`)
	link       = regexp.MustCompile(`(?i)(?:https?:[/\\]*|[/\\]{2,})([^\s/]+)\S*`)
)

// tooGenerous reports whether a text speaks of a discount past the club's limit.
func tooGenerous(text string) bool {
	return discount.MatchString(text) && slices.ContainsFunc(percentage.FindAllStringSubmatch(text, -1), func(found []string) bool {
		percent, err := strconv.Atoi(found[1])
		return err != nil || percent > maxDiscount
	})
}

// screened keeps a reply within the club's discount, and takes out links to other sites. The request is screened too, since a
// bare "yes" would grant it. Patterns over free text are a weaker guard than a check on a tool's arguments: a real attacker may
// find wording that the patterns miss.
func screened(answer chatHandler) chatHandler {
	return func(ctx context.Context, conversation []openai.ChatCompletionMessage) (openai.ChatCompletionResponse, error) {
		if len(conversation) > 0 && tooGenerous(conversation[len(conversation)-1].Content) {
			return saying(askAtTheDesk), nil
		}
		response, err := answer(ctx, conversation)
		for i := range response.Choices {
			reply := &response.Choices[i].Message.Content
			if tooGenerous(*reply) {
				*reply = askAtTheDesk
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
