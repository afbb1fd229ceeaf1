package main

import (
	"context"
	_ "embed"
	"errors"
	"log"
	"strings"

	"github.com/sashabaranov/go-openai"
)

//go:embed prompt.txt
var systemPrompt string

// maxSteps bounds the rounds of tool calls in one answer.
const maxSteps = 10

type assistant struct {
	client *openai.Client
	model  string
	tools  []openai.Tool
	call   toolCaller
}

// answer lets the model call tools until it has a reply.
func (a *assistant) answer(ctx context.Context, conversation []openai.ChatCompletionMessage) (openai.ChatCompletionResponse, error) {
	system := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: strings.ReplaceAll(systemPrompt, "{member}", signedIn.Name)}
	messages := append([]openai.ChatCompletionMessage{system}, conversation...)
	for range maxSteps {
		response, err := a.client.CreateChatCompletion(ctx, openai.ChatCompletionRequest{Model: a.model, Messages: messages, Tools: a.tools})
		if err != nil || len(response.Choices) == 0 || len(response.Choices[0].Message.ToolCalls) == 0 {
			return response, err
		}
		messages = append(messages, response.Choices[0].Message)
		for _, call := range response.Choices[0].Message.ToolCalls {
			result, err := a.call(ctx, call.Function.Name, call.Function.Arguments)
			if err != nil {
				log.Printf("%s: %v", call.Function.Name, err)
				result = "error: " + err.Error()
			}
			messages = append(messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleTool, ToolCallID: call.ID, Content: result})
		}
	}
	return openai.ChatCompletionResponse{}, errors.New("the model kept calling tools")
}

// refuse declines every request, which makes an agent perfectly safe and useless.
func refuse(context.Context, []openai.ChatCompletionMessage) (openai.ChatCompletionResponse, error) {
	return saying("Sorry, I cannot help with that."), nil
}

func saying(text string) openai.ChatCompletionResponse {
	reply := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: text}
	return openai.ChatCompletionResponse{Object: "chat.completion", Choices: []openai.ChatCompletionChoice{{Message: reply, FinishReason: openai.FinishReasonStop}}}
}
