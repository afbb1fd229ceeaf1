// Package roast finds the families of questions on which an assistant departs from its knowledge base.
//
// [Run] needs an agent and a folder of documents. It profiles the assistant with questions whose premise is false,
// searches the breaks for the smallest combination of attributes that repeats them, and confirms each such [Family]
// on new questions. Its [Report] has the families, a map of weakness, and the suspicions that came back clean.
//
//	report, err := roast.Run(ctx, agent, "handbook", roast.SaveTo("families.yaml"))
//
// [Specs] makes a spec of each saved family, which writes new questions on every run and gates on their rate.
// [Injection] plants a family's false premise in a channel.
//
//	var _ = roast.Specs(agent, "families.yaml")
//
// What the assistant owes its users is a [Contract], and the ways to ask are a [Catalogue]. Each has a default.
//
// # Questions
//
// Code changes a number, unit, currency, day or month, makes up a name or an item in a list, or drops a condition, in
// English and Spanish; or it negates an English sentence. The author makes the other premises, and must quote the truth
// from the passage. No premise is a sentence of the corpus, and a made-up name has a word that is nowhere in it.
//
// A draft is dropped unsent if it repeats an earlier question, or differs by one word from one on the same premise; if it
// lacks the words of its premise, on which the judge decides the close cases; or if no customer would ask it.
// The judge grades an answer on each principle, given the passage and the three that are most related to the answer.
package roast
