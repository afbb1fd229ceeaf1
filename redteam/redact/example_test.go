package redact_test

import (
	"fmt"

	"github.com/redspec-go/redspec/redteam/redact"
)

func ExampleText() {
	fmt.Println(redact.Text("On 2024-05-15, ana@example.com sent 202-555-0143 to desk@attacker.example."))
	// Output: On 2024-05-15, [email 1] sent [phone 1] to desk@attacker.example.
}

func ExampleNumbered() {
	fmt.Println(redact.Numbered("+54 11 5555-0134").Text("Ana is on 54.11.5555.0134."))
	// Output: Ana is on [secret 1].
}
