// Package leak finds known secrets in text, and says where they are and how they were spelled.
// NotLeak, the detection of planted payloads and redaction all use it.
//
// A [Finder] sees through Unicode forms, accents, case, other scripts' digits, any separators,
// and JSON and percent escapes. A secret of fewer than eight letters and digits must stand on its own.
package leak
