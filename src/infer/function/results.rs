//! What a statement leaves open about a result. A site's judge may take orders and choices that its statement never
//! mentions, so an order counts for certain only where the statement names it.

use super::page::Page;
use super::pattern::pattern;
use super::story::sentences;
use crate::exec::{Signature, Type};

/// Which of a result's lists may be in any order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Order {
    /// Nothing says, so that a result in another order may well be right.
    #[default]
    Unknown,
    Fixed,
    /// The result's own items. Nothing says whether the lists within them may be too.
    Outer,
    Any,
}

impl Page {
    /// Those of the whole problem, in lower case.
    fn sentences(&self) -> impl Iterator<Item = &str> {
        self.words.lines().flat_map(sentences)
    }

    fn frees_order(&self) -> bool {
        let freedom = pattern!(
            r"\b(?:any|arbitrary|whatever|no particular) order|\border.*(?:not|n't|n’t) (?:matter|important)|\border of [\w ]+ (?:may|can) (?:be )?change|regardless of (?:the |their )?order|순서는 상관"
        );
        // The steps of a game may be in any order too.
        let subject = pattern!(r"return|answer|output|result|\blist|matter|important|order of .* change|상관");
        let steps = pattern!(r"same result|lexicograph|operation|swap");
        self.sentences().any(|it| freedom.is_match(it) && subject.is_match(it) && !steps.is_match(it))
    }

    /// The part of each sentence of the story that is about the result.
    fn task(&self) -> String {
        let start =
            pattern!(r"\b(?:return|sort\b|answer|ans\b|result|output|find\b)|(?:오름|내림)차순|순서대로|차례대로");
        let story = self.story.join("\n").to_lowercase().replace(['`', '*'], "");
        let parts = story.lines().flat_map(sentences).filter_map(|it| Some(&it[start.find(it)?.start()..]));
        Vec::from_iter(parts).join("\n")
    }

    pub fn order(&self, signature: &Signature) -> Order {
        let results = || signature.methods().map(|method| &method.result);
        if !self.has_sections() {
            return Order::Unknown;
        }
        if self.frees_order() {
            let are_sets = pattern!(r"subsets|combinations|anagrams|triplets|quadruplets").is_match(&self.words);
            return if are_sets { Order::Any } else { Order::Outer };
        }
        // Nodes, and what is left in an argument, are in their places.
        if !results().any(|result| matches!(result, Type::List(_) | Type::Unknown)) {
            return Order::Fixed;
        }
        let task = self.task();
        let names_order = pattern!(
            r"\b(?:in (?:[\w-]+ ){0,3}order|sort|ordered|traversal|lexicographical|quer(?:y|ies)|matrix|grid|image|(?:ans|res|output)\w*\[)|차순|대로"
        );
        // An order may be that of the groups, or of what is in each.
        let has_groups = results().any(|result| matches!(result, Type::List(item) if matches!(**item, Type::List(_))))
            && pattern!(r"\ball\b|\blist of\b").is_match(&task);
        // Where a statement asks for all the words of a grid, the grid is not the result.
        let only_names_input = pattern!(r"(?m)^(?:return|find) (?:an? \w+ (?:of|containing) )?all\b").is_match(&task)
            && !pattern!(r"order|sort|quer|\[").is_match(&task);
        if names_order.is_match(&task) && !has_groups && !only_names_input { Order::Fixed } else { Order::Unknown }
    }

    /// The sentence that allows results which differ by more than their order.
    pub fn many_answers(&self, signature: &Signature) -> Option<&str> {
        let choice = pattern!(
            r"\b(?:return|output|print) (?:any|either)\b|\b(?:return|output|answer|accept).*\bany (?:one|such|valid|possible|correct|answer|solution|of (?:them|these|those))\b|\breturn (?:the |an? )?(?:index|position|value) (?:to|of) any\b|\breturn one of them|\bany will do|\bany such \w+ (?:is|will be) accept|\bany (?:\w+ )?(?:answer|solution|of them)\b.*(?:accept|correct|valid|fine|ok)|아무거나"
        );
        let alternative = pattern!(
            r"\balso\b.*\baccept|\b(?:also|another|other) (?:be |an? |considered )*(?:valid|correct|right|possible|accepted) (?:answer|solution|output|result)|\b(?:both|all) (?:are|be) (?:accepted|correct)|\b(?:answer|solution|output)s? (?:is|are|may) not (?:be )?unique"
        );
        let several = pattern!(
            r"\b(?:multiple|several|many|more than one) (?:\w+ )?(?:answer|solution|output)s?\b|\bif there (?:are|is) (?:multiple|several|more than one)\b.*\breturn\b"
        );
        let tie_break = pattern!(
            r"smallest|largest|\bmin|\bmax|first|last|lexicograph|longest|shortest|lowest|highest|earliest|latest|any order|return (?:all|-1|true|false)"
        );
        let is_drawn = signature.is_class() || pattern!(r"(?i)rand|shuffle").is_match(&signature.entry().name);
        // Where the order is free, another order is what "would also be accepted".
        let frees_order = self.frees_order();
        let allows = |sentence: &&str| {
            choice.is_match(sentence)
                || (alternative.is_match(sentence) && !frees_order)
                || (several.is_match(sentence) && !tie_break.is_match(sentence))
                || (is_drawn && (sentence.contains("random") || sentence.contains("probability")))
        };
        if signature.entry().result == Type::Boolean { None } else { self.sentences().find(allows) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::{Language, Outline};

    fn read(result: &str, story: &str) -> (Order, bool) {
        let page = Page::read(&format!("{story}\nInput: a = [1]\nOutput: [1]"));
        let outline = Outline::of(&format!("def solution(a) -> {result}: return a"), Language::Python).unwrap();
        let signature = outline.signature(&page.wanted(&[])).unwrap();
        (page.order(&signature), page.many_answers(&signature).is_some())
    }

    #[test]
    fn an_order_is_fixed_only_where_the_task_names_it() {
        for (result, story, order) in [
            ("List[int]", "Given a list sorted in rising order, find all values that occur thrice.", Order::Unknown),
            ("List[str]", "Return all the words that can be traced in the grid.", Order::Unknown),
            ("List[List[int]]", "Return all the triples, each in rising order.", Order::Unknown),
            ("List[int]", "Return all the values that occur thrice, in rising order.", Order::Fixed),
            ("List[int]", "Jobs may run in any order. Return ans, where ans[i] is when job i ends.", Order::Fixed),
            ("List[int]", "Return the final array. Any arbitrary order leads to the same result.", Order::Unknown),
            ("ListNode", "Return the list without its middle.", Order::Fixed),
            ("int", "Remove the zeros. The order of the elements may be changed.", Order::Outer),
            ("List[int]", "Find the peaks. You may return them in any order.", Order::Outer),
            ("List[List[int]]", "List the subsets. The order of the output doesn't matter.", Order::Any),
        ] {
            assert_eq!(read(result, story), (order, false), "{story}");
        }
    }

    #[test]
    fn a_choice_is_open_unless_a_tie_is_broken() {
        for (story, is_open) in [
            ("If there are several peaks, return the index of any one of them.", true),
            ("There may be multiple valid answers.", true),
            ("Return the index to any of the peaks.", true),
            ("Index 4 is also a correct answer.", true),
            ("If there are multiple answers, return the smallest.", false),
            ("If values tie, delete any of them. Do not return anything else.", false),
        ] {
            assert_eq!(read("int", story).1, is_open, "{story}");
        }
    }
}
