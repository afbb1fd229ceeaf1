package format

import (
	"encoding/json"
	"io"

	"github.com/redspec-go/redspec/internal/cards"
)

// Writer writes a card in one format.
type Writer = func(io.Writer, *cards.Card) error

// JSON writes the card in the form that cards.Read reads.
func JSON(w io.Writer, card *cards.Card) error { return writeJSON(w, card) }

func writeJSON[T any](w io.Writer, value T) error {
	text, err := json.MarshalIndent(value, "", "  ") // an Encoder allocates several times as much to indent
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}
