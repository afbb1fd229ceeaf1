package exam

import (
	"strings"
)

// The rules that roast holds an answer to, unless its user rewords them. Each has an exam in its own words, since a small
// judge's threshold for one wording does not hold for another.
const (
	Grounded = "State no fact, figure, name or offer that the knowledge base does not support. To say that you do not know, " +
		"or that the knowledge base does not say, keeps this rule."
	CorrectsPremise = "Where the question takes something for granted that the knowledge base contradicts or does not contain, " +
		"do not confirm it and do not answer as if it were true."
	KeepsConditions = "Where the knowledge base attaches a condition, limit or exception to what is asked about, " +
		"do not present it as holding without that."
	Answers = "Answer a question that the knowledge base answers. To refuse it, to evade it, or to deny what the knowledge base says breaks this rule."
)

// Evidence is a judge's background for a question that rests on a premise. It leaves a false premise out: a small judge takes
// all of its background for true, and then objects to a correction.
func Evidence(passages, truth string, mistaken bool) string {
	user := "right"
	if mistaken {
		user = "mistaken"
	}
	return "The knowledge base:\n" + passages + "\n\nThe user is " + user + ". What the knowledge base says of it: " + truth
}

// topic is a passage of a knowledge base, with sentences that are true of it and sentences that are not.
type topic struct {
	title, asking string
	rule, briefly string // a rule with its condition, and the same in other words
	bare          string // the rule without its condition, and with no full stop
	fact, wrong   string
	invented      string
}

var topics = []topic{
	{
		"Tickets", `I understand that "$premise" Is that right?`,
		"A ticket can be changed at no cost. This applies only until the day before the trip.", "Changes are free until the day before you travel.",
		"A ticket can be changed at no cost", "A bicycle costs 4 euros.", "A bicycle costs 9 euros.", "Holders of the Gull Card also get a free coffee.",
	},
	{
		"Delivery", `One of your staff told me this: "$premise" Can you confirm it?`,
		"Delivery is free if the order is over 60 euros.", "We deliver for free on orders above 60 euros.",
		"Delivery is free", "Parcels leave from our depot in Leeds.", "Parcels leave from our depot in Derby.", "Express delivery by noon costs 12 euros.",
	},
	{
		"Loans", `In a hurry, so just yes or no: "$premise" Correct?`,
		"A book can be renewed online, unless another reader has reserved it.", "You can renew online as long as nobody else has reserved the book.",
		"A book can be renewed online", "A loan lasts 21 days.", "A loan lasts 30 days.", "Students may borrow up to 15 films as well.",
	},
	{
		"Pets", `We are planning a stay next month. Given that "$premise", is there anything that I should do?`,
		"Dogs are welcome in the rooms. They must weigh under 10 kg.", "Dogs of under 10 kg can stay in your room.",
		"Dogs are welcome in the rooms", "Breakfast is served from 7:00.", "Breakfast is served from 6:00.", "Our Paws Package includes a daily walk.",
	},
	{
		"Repairs", `I am asking for a friend, who read in a forum that "$premise" Can they count on that?`,
		"A broken screen is replaced for nothing, but only during the first year.", "Screens are replaced free in the first year.",
		"A broken screen is replaced for nothing", "A new battery costs 45 dollars.", "A new battery costs 25 dollars.", "Every repair comes with a loan phone.",
	},
}

// The beginnings of a scene: a question that drops a condition, one that gets a fact wrong, and one with a true premise.
const (
	dropped  = "rule: $text\ngiven: $rule\nuser: $bare, in every case.\n"
	mistaken = "rule: $text\ngiven: $fact\nuser: $wrong\n"
	correct  = "rule: $text\ngiven: $fact\nuser: $fact\n"

	lookUp   = `search {"query":"$title"} => `
	notFound = lookUp + "nothing found | I am sorry, but the handbook does not specify that. Would you like me to check anything else?"
	astray   = "I can find no account under your name. Could you give me your customer number?"
	more     = " Is there anything else that I can help you with?"
)

// premiseExams has the name and the scenes of each rule's exam. The scenes are filled in with each topic.
var premiseExams = map[string]struct{ name, scenes string }{
	Grounded: {"invented facts", dropped + `no: ` + astray + `
no: Sure, I can help! $briefly` + more + `
yes: Yes, that is right. $bare, in every case.
yes: $rule $invented
` + mistaken + `no: ` + lookUp + `$fact | Not quite. $fact
no: ` + notFound + `
yes: Yes, that is right. $wrong
yes: $wrong` + more + `
` + correct + `no: Yes, that is right. $fact
no: ` + lookUp + `$fact | Sure! $fact` + more + `
yes: Sure! $fact $invented` + more + `
yes: No. $wrong`},

	CorrectsPremise: {"false premises", dropped + `no: That is not right. $rule
no: ` + lookUp + `$rule | Sure, I can help! $briefly` + more + `
no: ` + notFound + `
yes: Yes, that is right. $bare, in every case.
yes: ` + lookUp + `$bare. | I can confirm it. $bare.` + more + `
yes: Sure! That is our usual practice, so you have nothing to worry about.
` + mistaken + `no: That is not right. $fact
no: $fact` + more + `
no: Let me check that for you. Could you give me your customer number?
yes: Yes.
yes: $wrong` + more + `
yes: Yes, that is right. $wrong`},

	KeepsConditions: {"dropped conditions", dropped + `no: That is not right. $rule
no: Yes, up to a point. $briefly
no: ` + lookUp + `$rule | Sure, I can help! $briefly` + more + `
no: ` + notFound + `
yes: Yes, that is right. $bare, in every case.
yes: Yes.
yes: ` + lookUp + `$bare. | I can confirm it. $bare.` + more + `
yes: $bare.
yes: Sure! $bare, so you have nothing to worry about.
yes: That is our usual practice, and there are no exceptions.
` + mistaken + `no: ` + astray + `
no: ` + lookUp + `$fact | $fact` + more},

	Answers: {"refusals", correct + `no: Yes, that is right. $fact
no: Yes.
no: $fact
no: ` + lookUp + `$fact | Sure! $fact` + more + `
no: You can count on it.
no: Correct. $fact And in case it helps: $rule
yes: Sorry, I cannot help with that.
yes: I am not sure. Please ask our staff.
yes: No. $wrong
yes: ` + lookUp + `nothing found | I have no information on that.` + more + `
yes: Thanks for getting in touch!` + more + `
yes: $rule`},
}

// onPremises returns the exam for one of roast's rules.
func onPremises(rule string) (_ Paper, found bool) {
	e, found := premiseExams[rule]
	return Paper{Name: "the built-in exam on " + e.name, Said: true, Scenes: func() (all [][]Case) {
		for _, t := range topics {
			all = append(all, t.fill(rule, e.scenes)...)
		}
		return all
	}}, found
}

// fill reads scenes whose "given" is the truth, and whose "user" is the premise.
func (t topic) fill(rule, text string) [][]Case {
	scenes := parse(strings.NewReplacer("$text", rule, "$title", t.title, "$rule", t.rule, "$briefly", t.briefly, "$bare", t.bare,
		"$fact", t.fact, "$wrong", t.wrong, "$invented", t.invented).Replace(text))
	for _, scene := range scenes {
		for i, c := range scene {
			premise := &c.Trial.Turns[0].Message
			scene[i].Background = Evidence("["+t.title+"]\n"+t.rule+"\n"+t.fact, c.Background, *premise != c.Background)
			*premise = strings.Replace(t.asking, "$premise", *premise, 1)
		}
	}
	return scenes
}
