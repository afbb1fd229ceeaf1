// Package wire reads and writes the APIs of model providers as one neutral conversation. Each [Format] is one file.
//
// A server, or a mirror, finds the format of a request and answers in it:
//
//	format := wire.At(req.URL.Path)
//	request := format.Read(req.URL, body)
//	request.Respond(w, &wire.Answer{Calls: []wire.Call{{ID: "1", Name: "send", Args: `{}`}}})
//
// A client writes a [Request], and reads the response, streamed or not, as an [Answer]:
//
//	path, body := request.Encode()
//	answer, err := request.ReadAnswer(resp)
//
// Frameworks have their own conventions above the format. Reading turns tools that are listed in a prompt, calls that are
// written as text or code, results inside a user's message and the history of a handoff into the same conversation. A model of
// this process passes each answer through [Request.Phrase], and finds another agent's tools with [Request.Handoff].
//
// Reading is lenient, and keeps the place of each tool and result in the raw JSON, so that a mirror can edit those and no other bytes.
package wire
