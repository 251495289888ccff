"""What `ask` makes of some questions: each outcome, its claims, and how many were withheld or flagged."""

import argparse
from collections import Counter
from pathlib import Path

from sandarbha.workflows import ask, open_index

# Model-written. The first eight are about the Bhagavata Purana, and the last two about nothing in it.
QUESTIONS = (
    "Why did Dhruva leave the palace?",
    "Who cursed king Parikshit?",
    "What seized the elephant in the lake?",
    "How did Putana die?",
    "What did Vamana ask of Bali?",
    "Who drank the poison from the ocean?",
    "Why was Bharata born as a deer?",
    "Which mountain did Krishna lift?",
    "How do I configure a wireless router?",
    "Who won the football world cup in Brazil?",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("model", help="an endpoint, as openai:MODEL@URL")
    parser.add_argument("--top", type=int, default=3)
    parser.add_argument("--verses", type=int, default=4)
    arguments = parser.parse_args()
    index, totals = open_index(arguments.index), Counter()
    for question in QUESTIONS:
        answer = ask(index, question, arguments.model, top=arguments.top, verses=arguments.verses)
        print(
            f"{question}  ({answer.outcome}; shown {', '.join(verse.locator for verse in answer.verses) or 'nothing'})"
        )
        for claim in answer.claims:
            print(f"    {claim.text} {claim.citations}{' (!)' if claim.unsupported else ''}", flush=True)
        totals.update({answer.outcome: 1, "claims": len(answer.claims), "withheld": answer.withheld})
        totals.update({"flagged": sum(claim.unsupported for claim in answer.claims), "cut off": int(answer.cut_off)})
    print(dict(totals))
