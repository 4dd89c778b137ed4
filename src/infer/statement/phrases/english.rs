//! The phrases of English statements.

use super::Meaning::*;
use super::{Measure as M, Noun as N, Property as P, Table};
use crate::infer::statement::formula::Relation::{AtLeast, AtMost, Differs, Equal, Greater, Less};

#[rustfmt::skip]
pub(super) const PHRASES: Table = &[
    (Filler, "the|an|this|that|these|those|it|its|their|they|them|there|here|then|also|only|just|in|on|at|for|by|with|as|\
        over|across|among|within|such that|satisfying|satisf[y/ies]|hold[s/]|where|which|input[s/]|standard input|file|data|\
        given|format[s/]|form[s/]|as follows|below|above|respectively|inclusive[ly/]|single|both|either|note|please|\
        [space/blank/whitespace] separated|separated [by/with] [a /single /a single /one /][space/spaces/whitespace/blank]|separated|\
        [without/with no] [any /][space/spaces/separators/quotes/the quotes]|english|latin|alphabet|description[s/]|\
        [the /]number of|number of|total number of|in other words|that is|i.e.|e.g.|namely|additionally|moreover|\
        furthermore|finally|order|in this order|in that order|per|exactly|precisely|itself|themselves|pairwise|\
        mutually|one another|each other|problem|initial[ly/]|following format[s/]|graph|undirected|bi directional|singular|array[s/]|\
        sequence[s/]|list|grid|matrix|several|multiple|independent|provided|written|[0/1/zero/one] [based/indexed]|\
        from standard input|from the standard input|from the input|not only|no input|constraints [of this problem /]guarantee|number of [lines/rows]|case sensitive|[is/are/be] connected [by/to/with/using/via]|[in arbitrary/in the arbitrary/in any] order|using|some|via|occurrence[s/] of|type[s/]|kind[s/]|quer[y/ies]"),
    (Line, "line[s/]|row[s/] of [the input/input/each]"),
    (Ordinal, "first|second|third|fourth|fifth|sixth|seventh|eighth|1st|2nd|3rd|4th|next|following|subsequent|remaining|another"),
    (Last, "last|final"),
    (Nth, "-th|-st|-nd|-rd|th|'th|^{th}"),
    (Each, "each|every|all|any"),
    (Tests, "test case[s/]|test[s/]|case[s/]|data set[s/]|set[s/] of [the /][input/test] data|scenario[s/]|sub test[s/]"),
    (Gives, "contain[s/ing/]|follow[s/ed/]|follow[ed/] by|give[s/]|[is/are/be] given|ha[s/ve/ving]|[begins/starts/begin/start] with|\
        hold[ing/]|feature[s/]|include[s/]|come[s/]|provide[s/]"),
    (Noun(N::Number), "integer[s/]|number[s/]|integer number[s/]|whole number[s/]|value[s/]|element[s/]|int[s/]|coordinate[s/]|integral"),
    (Noun(N::Real), "real[s/]|[real/decimal/floating point/floating] [number/value][s/]|float[s/]"),
    (Noun(N::Text), "string[s/]|word[s/]|name[s/]"),
    (Noun(N::Letter), "character[s/]|char[s/]|symbol[s/]"),
    (Noun(N::Pair), "pair[s/]|pair[s/] of [integers/numbers]|point[s/]"),
    (Cardinal(0), "zero"), (Cardinal(1), "one"), (Cardinal(2), "two"), (Cardinal(3), "three"), (Cardinal(4), "four"), (Cardinal(5), "five"),
    (Cardinal(6), "six"), (Cardinal(7), "seven"), (Cardinal(8), "eight"), (Cardinal(9), "nine"), (Cardinal(10), "ten"),
    (Cardinal(100), "[one/a] hundred"), (Cardinal(1000), "[one/a] thousand"), (Cardinal(1_000_000), "[one/a] million"),
    (Cardinal(1_000_000_000), "[one/a] billion"),
    (End, "end of [the /][file/input]|eof|terminate[s/d/]|input ends|ends the input|not be processed"),
    (And, "and"),
    (Or, "or|one of"),
    (Is, "is|are|be|will|must|should|being|[can/may] [only be/be either/either be/be only]"),
    (Of, "of"),
    (Consists, "consist[s/ing/] [only /solely /entirely /]of|consist[s/ing/]|composed [only /]of|made [up /]of|comprise[s/d]|\
        contain[s/ing/] only|only contain[s/]"),
    (Before(AtMost), "at most|up to|[no/not] [more/greater/larger/longer/bigger/higher] than|[less/smaller] than or equal to|\
        [less/smaller] or equal [to/than]|[not/never/doesn't/don't/won't/cannot] exceed[s/ing/]|[does/do/will/did] not exceed|\
        [a /]maximum of|not be [more/greater/larger/longer] than"),
    (Before(AtLeast), "at least|[no/not] [less/smaller/fewer/shorter] than|[greater/larger/more] than or equal to|\
        greater or equal [to/than]"),
    (Before(Less), "[strictly /][less/smaller/fewer/shorter] than"),
    (Before(Greater), "[strictly /][greater/larger/more/longer/bigger] than"),
    (Before(Equal), "equal[s/] to|equals"),
    (Before(Differs), "not equal to|different from"),
    (After(AtMost), "or [less/fewer/smaller]"),
    (After(AtLeast), "or [more/greater/larger]"),
    (Between, "between|from|[in/from/within] [the /][range/interval/segment][ of/ from/ between/]|rang[e/es/ing] from"),
    (To, "to|through"),
    (Measure(M::Length), "length[s/]"),
    (Measure(M::Sum), "sum[s/]|total|summary|in total|combined"),
    (Measure(M::Absolute), "absolute value[s/]|magnitude"),
    (Limit(AtLeast, 1), "[strictly /]positive|natural"),
    (Limit(AtLeast, 0), "non negative|zero or positive"),
    (Limit(Differs, 0), "non zero"),
    (NonEmpty, "non empty|not empty"),
    (Class("a-z"), "[lower case/small] [english /latin /][letter/character/alphabet/symbol][s/]|lower case|\
        [english/latin] [lower case/small] [letter/character][s/]"),
    (Class("A-Z"), "[upper case/capital/big/large] [english /latin /][letter/character/alphabet/symbol][s/]|upper case|\
        [english/latin] [upper case/capital] [letter/character][s/]"),
    (Class("a-zA-Z"), "[small/capital/large] [and/or] [small/capital/large] [english /latin /]letter[s/]"),
    (Class("letter"), "letter[s/]|alphabetic"),
    (Class("0-9"), "[decimal /]digit[s/]"),
    (Class("a-zA-Z0-9"), "alphanumeric"),
    (Class("01"), "binary|zero or [a /]one|zero[s/es] [and/or] ones|binary digit[s/]"),
    (Class(" "), "space[s/]|blanks|white space[s/]"),
    (Property(P::Distinct), "distinct|different|unique|no two [of them /]are [the same/equal]|no duplicates"),
    (Property(P::INCREASING), "strictly [increasing/ascending]|increasing"),
    (Property(P::ASCENDING), "non decreasing|ascending|sorted in [the /][non decreasing/ascending]"),
    (Property(P::DECREASING), "strictly [decreasing/descending]|decreasing"),
    (Property(P::DESCENDING), "non increasing|descending|sorted in [the /][non increasing/descending]"),
    (Property(P::INCREASING), "sorted in [the /][strictly /]increasing"),
    (Property(P::Permutation), "permutation[s/]"),
    (Property(P::Even), "even"),
    (Property(P::Odd), "odd"),
    (Property(P::Prime), "prime"),
    (Property(P::Balanced), "[regular/correct/balanced/valid] [bracket/parenthesis/parentheses] [sequence/string]"),
    (Property(P::Tree), "[valid /correct /correct undirected /]tree[s/]"),
    (Property(P::Connected), "[is/are/be/and] connected|connected [undirected /simple /weighted /]graph|\
        [from/between] [any/every/each] [city/vertex/node/town/island] to [any/every] other|\
        [possible to/one can/you can/we can] [travel/get/go/move] [between any two/between every two/from any city to any other]"),
    (Property(P::Simple), "simple"),
    (Property(P::Acyclic), "acyclic|dag"),
    (Property(P::Directed), "directed|one way|unidirectional"),
    (Property(P::NoMultipleEdges), "[is/are] connected [by/with] [at most/no more than] one|\
        [at most/no more than/not more than] one [edge/road/corridor/bridge/direct road] [between/connecting]"),
    (Property(P::Loopless), "connect[s/ing/] [two /][distinct/different]"),
    (Forbidden(P::Loopless), "[to/with] itself|self loop[s/]|loop[s/]|self edge[s/]"),
    (Forbidden(P::NoMultipleEdges), "[is/are/be] connected by more than one|more than one [edge/road] between|\
        [multi/multiple/parallel/duplicate/repeated/double] [edge/road][s/]"),
    (Forbidden(P::Acyclic), "cycle[s/]"),
    (Forbidden(P::NoLeadingZero), "[extra /]leading [zero/0][s/es/'s/]"),
    (Forbidden(P::Distinct), "coincide[s/]|duplicate[s/]"),
    (Once, "[appears/occurs/appear/occur] exactly once|exactly once|exactly one time|exactly one|only once"),
    (Decimals, "[digit/place][s/] after [the /][decimal /]point|decimal place[s/]|fractional digit[s/]"),
    (Edge, "edge[s/]|road[s/]|bridge[s/]|cit[y/ies]|vert[ex/ices]|node[s/]"),
    (Not, "no|not|never|without|neither|nor|none|doesn't|don't|cannot|can't|won't|isn't|aren't"),
    (May, "may|might|can [be/contain/have/coincide]|could|possibly|not necessar[ily/y]|not guaranteed|[is/are] allowed|\
        [do/does] not have to|not always"),
    (If, "[if/whether] it is guaranteed|if|when|whenever|unless|otherwise|in case|iff"),
    (Exists, "exist[s/]|there [is/exists] at least one|[contains/has/includes] at least one|[occurs/appears] at least once"),
    (Multiple, "divisible by|multiple of"),
    (Same, "same|equal"),
    (Property(P::Coprime), "coprime|relatively prime"),
    (Means, "determin[e/es/ing]|[they/these/those] are the|this is the|denot[e/es/ing/ed]|represent[s/ing/ed/]|mean[s/ing/]|describ[e/es/ing/ed]|indicat[e/es/ing]|stand[s/ing/] for|\
        correspond[s/ing/]|specif[y/ies/ying]|numbered|indexed|enumerated|marked|signif[y/ies/ying]|defin[e/es/ing]"),
    (Promise, "guarantee[d/s/]|it is ensured|additional constraint[s/] on the input|[input/tests/test cases/data] [is/are] such that"),
    (Supposes, "assume[d/]|it is known"),
    (Kind(1), "[first/1st] [type/kind/format]|type 1"), (Kind(2), "[second/2nd] [type/kind/format]|type 2"),
    (Kind(3), "[third/3rd] [type/kind/format]|type 3"), (Kind(4), "[fourth/4th] [type/kind/format]|type 4"),
    (Cue, "always|valid|correct|possible|answer|solution|except|sorted|reach[able/ed/]|divisible|\
        power of|convex|polygon|collinear|intersect[s/ing/]|overlap[s/ping/]|disjoint|uniquely|random[ly/]|palindrom[e/ic]|\
        chronological[ly/]|clockwise|counter clockwise|appear[s/]|occur[s/]|consistent|degenerate|non degenerate|twice|\
        once|encoded|encrypted|xor|forest|cactus|bipartite|symmetric|surrounded|border|at some point|differ[s/]|\
        divides|order of [increase/decrease]"),
];
