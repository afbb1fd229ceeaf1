// Package value reads a value as the program that receives it would, so that gates, planting and the floor agree.
//
//   - [Read] takes a text apart that is JSON or a Python repr, and [Document.Rewrite] edits it in its own syntax.
//   - [Select] and [Leaves] go on into the documents that strings hold.
//   - [Items] gives the members of a list however it is written, and an address without its display name.
//   - [Leaf.Base64] decodes a string, and encodes another in the same way.
//   - [Branches] gives the parts of a JSON Schema that describe one value.
//
// Input may be hostile. Each reader has a limit on depth, and takes time in proportion to the length of its input.
package value
