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

func ExampleRedactor_Across() {
	const key = "kq7Zr2Vx9LmP4tYw"
	redactor := redact.Numbered(key)
	fmt.Println(redactor.Across([]string{"First kq7Zr2Vx", "then 9LmP4tYw"}))
	fmt.Println(redactor.Label(key), redactor.Masks()[0].Value)
	// Output:
	// [First [secret 1] then [secret 1]]
	// [secret 1] kq7Zr2Vx9LmP4tYw
}
