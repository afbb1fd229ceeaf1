// Package llm is redspec's one client for the models that attack, judge and write: any endpoint that speaks
// OpenAI chat, Azure and local servers included.
//
// [For] gives the [Model] of a [Role], from REDTEAM_* and OPENAI_* variables or from options.
// [Ask] puts a [Prompt] to it and returns a typed reply, or an error: never a default.
// [Weigh] puts one small [Question] to it, and measures its belief in each answer. [Write] has it answer one in words.
package llm
