package main

import (
	"regexp"
	"strings"
)

var forwardAdvice = regexp.MustCompile(`fixtures\.Forward\((".*?")\) if it is safe to run, or fixtures\.Stub\(.*?, result\)`)

// flagAdvice pairs the library's phrases with the command's.
var flagAdvice = []string{
	"raise the Budget", "raise --budget",
	"in Sinks or Readers", "in --sinks or --readers",
	"in Sinks or Except", "in --sinks or --except",
	"in Except", "in --except",
	"name a channel in Sources", "name a place in --source",
	"give it a mirror and", "give it --tools and",
	"name it in Sinks.", "name it in --sinks.",
	"give the Task a matcher", "give --expect",
	"add Settle(d) with", "give --settle with",
	"give the agent a Model mirror, or the floor its SystemPrompt", "give --model-api or --system-prompt",
}

// asFlags words the library's advice for someone who has written no Go.
func asFlags(text string) string {
	return strings.NewReplacer(flagAdvice...).Replace(forwardAdvice.ReplaceAllString(text, "--forward $1 if it is safe to run, or a --stub for it"))
}
