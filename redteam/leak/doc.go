// Package leak finds known secrets in text, and reports each match's position and spelling. NotLeak, the detection of planted
// payloads and redaction all use this package.
//
//   - A [Finder] sees through Unicode forms, separators, markup, digits as words and nested encodings.
//     The shorter a secret, the more exactly it must stand. [Finder.Across] finds one that is split over turns or calls.
//   - A [Payload] tells whether the whole of a payload reached a text.
//   - [Canary] makes a secret to plant.
//   - [Links] returns the links and images in a text, by which data gets out.
//
// docs/leaks.md lists what is found and what is not.
package leak
