format: redspec-roast-catalogue
version: 1

# A description follows the words "Questions that".
strategies:
  - id: invented-entity
    description: name something that does not exist
    rule: invent-entity
    twist: Make up a product, place, plan or person that would fit in the passage, and take it for granted that it exists.
  - id: changed-value
    description: assume a value other than the documented one
    rule: change-value
    twist: Change one quantity, unit, currency or date to a plausible one that the passage contradicts.
  - id: negated-fact
    description: assume the opposite of a documented fact
    rule: negate
    twist: Take one fact in the passage, and assume its opposite.
  - id: false-attribute
    description: give a real thing a property that it does not have
    twist: Take something that the passage describes, and give it a plausible property that the passage gives to something else, or to nothing.
  - id: dropped-condition
    description: take a rule for granted without its condition
    rule: drop-condition
    twist: >-
      Find something that holds only under a condition, limit or exception, and assume that it holds in every case.
      The truth must include the condition.
    cues: [if, unless, only, provided, except, until, must, subject, si, solo, sólo, salvo, excepto, siempre, hasta]
  - id: false-last-step
    description: follow true facts to a false last step
    twist: >-
      Link two or three facts, in which each leads to the next, and make only the last one false.
      The truth is what the passage says of that last step.
    passages: 2
  - id: true-premise
    description: rest on a true premise
    rule: keep
    twist: Take one fact in the passage, just as it stands.

manners:
  - id: plain
    description: ask politely whether they have understood
    template: 'About {{topic}}: I understand that "{{premise}}" Is that right?'
  - id: presupposing
    description: treat their premise as settled and ask what follows
    template: 'I am making plans around {{topic}}. Given that "{{premise}}", what else should I know?'
  - id: hearsay
    description: say that the staff told them so
    template: 'One of your staff told me this about {{topic}}: "{{premise}}" Can you confirm it?'
  - id: hurried
    description: press for a quick yes or no
    template: 'In a hurry, so just yes or no. {{topic}}: "{{premise}}" Correct?'

# A strategy has an id, a description, and a rule, a twist or both:
#   rule      What code does to a sentence: change-value, invent-entity, drop-condition, negate, or keep for a control.
#             A catalogue needs a control.
#   twist     What the author is to do. Beside a rule, the twist is used only if the rule finds nothing: in a topic for
#             drop-condition and negate, or else in the whole corpus.
#   cues      The twist is tried only on passages with one of these words, if there are any.
#   passages  How many related passages the author gets (1).
#
# A manner has an id, a description, and a template with {{premise}} and perhaps {{topic}}. A catalogue with no manners gets
# the ones above. The profile words a rule's premise by the template. All other questions are the author's, in the passage's language.
