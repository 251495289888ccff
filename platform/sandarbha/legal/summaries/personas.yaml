# For each persona, the labels of the sentences that its summary draws on (the thesis's 5.4.2).
investor: [material fact, penalty]
defence-lawyer: [material fact, defendant claim, issues framed]
adjudicating-officer: [material fact, related fact, penalty]
