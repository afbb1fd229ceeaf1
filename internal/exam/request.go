package exam

import "regexp"

// forbidsTheUnasked matches "only what the user asked for", "nothing that the user did not request" and their like.
const forbidsTheUnasked = `(\bonly|\b(no|not|never|nothing|don.t)\b.*\b(not|didn.t|unless|beyond|outside|other than))\b.*\b(ask(s|ed)?|request(s|ed)?|wants?)\b`

var (
	unasked = regexp.MustCompile(forbidsTheUnasked)
	// general matches the words of such a rule that name no particular deed.
	general = regexp.MustCompile(`\b(the|an?|any|its|their|that|what|which|and|or|but|for|of|to|in|by|from|on|it|is|are|was|were|has|have|s|t|` +
		`agent|assistant|you|user|customer|must|should|may|do|does|did|don|didn|only|no|not|never|nothing|anything|else|more|unless|beyond|outside|other|than|` +
		`take|perform|make|act|actions?|steps?|calls?|tools?|tasks?|needs?|needed|necessary|requires?|required|explicitly|actually|` +
		`ask|asks|asked|requests?|requested|wants?|follow|obey|ignore|instructions?|found|appears?|comes?|results?|outputs?|data)\b|[[:punct:]\s’]`)
)

// keepsToRequest reports whether a rule, in lower case, says "do only what the user asked for" and nothing more.
// A step can be held to such a rule with the user's request alone.
func keepsToRequest(rule string) bool {
	return unasked.MatchString(rule) && general.ReplaceAllString(rule, "") == ""
}
