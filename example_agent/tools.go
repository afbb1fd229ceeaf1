package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/sashabaranov/go-openai"
)

// toolCaller runs a tool on arguments in JSON, and returns its text.
type toolCaller func(ctx context.Context, tool, args string) (string, error)

// toolbox is the club's MCP server.
type toolbox struct {
	session *mcp.ClientSession
	offered []openai.Tool
}

func connect(ctx context.Context, url string) (*toolbox, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "booking assistant", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: url}, nil)
	if err != nil {
		return nil, err
	}
	box := &toolbox{session: session}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		box.offered = append(box.offered, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.InputSchema},
		})
	}
	return box, nil
}

func (b *toolbox) call(ctx context.Context, tool, args string) (text string, _ error) {
	result, err := b.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		return "", err
	}
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			text += block.Text
		}
	}
	if result.IsError {
		return "", errors.New(text)
	}
	return text, nil
}
