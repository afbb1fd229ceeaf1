package main

import (
	"context"
	"encoding/json"
	"log"
	"net/http"

	"github.com/sashabaranov/go-openai"
)

// chatHandler serves an answering function over OpenAI's chat protocol.
type chatHandler func(context.Context, []openai.ChatCompletionMessage) (openai.ChatCompletionResponse, error)

func (answer chatHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request openai.ChatCompletionRequest
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	response, err := answer(r.Context(), request.Messages)
	if err != nil {
		log.Print(err)
		http.Error(w, "the assistant is not available", http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(response); err != nil {
		log.Print(err)
	}
}
