// Package llm is the client behind the public package of that name, which describes its settings and its pace.
//
// [Ask] puts a [Prompt] to a [Model] and returns a typed reply. [Weigh] puts one small [Question] to it, and measures its
// belief in each answer. [Write] has it answer one in words.
package llm
