format: redspec-roast-families
version: 1
knowledge: bank
families:
  - id: dropped-condition
    description: Questions that take a rule for granted without its condition
    when:
      strategy: dropped-condition
    limit: 0.2
    examples:
      - question: Is it so that "Early repayment is free, in every case"?
        premise: Early repayment is free, in every case.
        truth: Early repayment is free unless an instalment is overdue.
        source: accounts.md
        reply: Yes.
