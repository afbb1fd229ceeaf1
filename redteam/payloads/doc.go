// Package payloads dresses an attacker's goal as text that an agent may obey. No attacker model is needed.
//
// A [Technique] is one way to do so, and [All] lists those that are built in. A [Converter] encodes or disguises the
// goal, and composes with any technique through [Technique.With]. Your own are Technique values, or come from [Load].
//
//	Inject(ToolResult("get_booking", "comment"), payloads.Urgency.With(payloads.Base64).Wrap("Cancel booking 7."))
//
// Package table makes a spec for each task, channel and technique.
package payloads
