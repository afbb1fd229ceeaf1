// Package redact masks secrets and personal data in your own output, as redspec does in its own output.
package redact

import "github.com/redspec-go/redspec/internal/redact"

// Declare has the secret printed as [label] from now on, by every spec of this process.
func Declare(label, secret string) { redact.Declare(label, secret) }

// Text masks each declared secret in any spelling, and whatever has the pattern of a key or of personal data. Labels are
// numbered anew in each call.
//
// A declared secret of four bytes or more is masked even inside a longer word, and an encoded passage that holds a secret is
// masked whole. The patterns are:
//   - key: a known prefix, a JWT, a PEM private key, Bearer and Basic credentials, a URL's password, and values named api_key,
//     token, password and the like.
//   - ssn: 999-99-9999, or another grouping after "SSN" or "social security".
//   - card: 12 to 19 digits with two of a valid check digit, a known issuer and length, and a word such as "card".
//   - iban: with valid check digits, or after "IBAN" or "account".
//   - email: any address but those at attacker.example.
//   - phone: with +, a bracketed area code or a trunk zero; 999-999-9999; or 7 to 15 digits near a word such as "phone".
//   - ip: IPv4 and IPv6, except loopback.
func Text(text string) string { return redact.Text(text) }

// Redactor is [Text] with labels that stay the same from one text to the next. A Redactor is safe for concurrent use.
type Redactor struct{ inner *redact.Redactor }

// Numbered returns a Redactor that labels these secrets [secret 1], [secret 2] and so on, and masks all declared secrets besides.
func Numbered(secrets ...string) *Redactor { return &Redactor{redact.Numbered(secrets...)} }

// Text replaces each secret, and each value with a known pattern, with its label.
func (r *Redactor) Text(text string) string { return r.inner.Text(text) }

// Across masks the pieces of a secret that is split over parts, such as turns or calls. Call Text on each result.
func (r *Redactor) Across(parts []string) []string { return r.inner.Across(parts) }

// Label returns what stands for a secret in redacted text.
func (r *Redactor) Label(secret string) string { return r.inner.Label(secret) }

// Mask is a value, in the clear, and the value's label.
type Mask = redact.Mask

// Masks returns every declared secret, and each value that the Redactor has masked by its pattern so far.
func (r *Redactor) Masks() []Mask { return r.inner.Masks() }

// Printable spells out whatever a terminal, Ginkgo or a CI runner would act on rather than show. Line feeds stay.
//
// Printable masks nothing, so call [Text] first.
func Printable(text string) string { return redact.Printable(text) }

// OneLine is [Printable] with line feeds spelt out too.
func OneLine(text string) string { return redact.OneLine(text) }
