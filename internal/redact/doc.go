// Package redact masks all text before redspec prints or writes it.
//
// Gates and fixtures [Declare] their secrets when constructed. [Text] masks every secret declared in this process, in each
// spelling that package leak finds, and whatever has the pattern of a key, a token, an SSN, a card, an IBAN, an email address,
// a phone number or an IP address. A [Redactor], from [Numbered], keeps the same labels from one text to the next. [Printable]
// makes text safe for a terminal.
package redact
