// Package filter makes Ginkgo labels of names that were not written to be labels.
package filter

import "regexp"

var syntax = regexp.MustCompile(`[&|!,()/]`)

// Label is key:value, without the characters that Ginkgo's filters use.
func Label(key, value string) string { return key + ":" + syntax.ReplaceAllString(value, "_") }
