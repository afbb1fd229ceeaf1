// Package llm is redspec's one client for the models that attack, judge and write: any endpoint that speaks
// OpenAI chat, Azure and local servers included.
//
// [For] gives the [Model] of a [Role], from REDTEAM_* and OPENAI_* variables or from options.
// [Ask] puts a [Prompt] to it and returns a typed reply, or an error: never a default.
//
// Ask puts the schema in the prompt too. A server that turns json_schema away is asked for json_object, and then for plain
// text. Code fences and prose may surround the object, but it must not be a copy of something in the prompt's data.
//
// An endpoint gets one request until one has been answered. It then gets as many at once as it could serve one after
// another within [Timeout], up to 256, and more only while its answers do not slow. Models with the same endpoint and key
// share that pace, and all of their requests wait while one is told to.
package llm
