//! The sections of a statement, by their headings in each language.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Story,
    Input,
    Constraints,
    Output,
    Interaction,
    /// The heading above all the samples.
    Samples,
    SampleInput,
    SampleOutput,
    /// Notes, scoring, and the site's own text.
    Other,
}

/// Titles in lower case, with no spaces, digits or punctuation.
const TITLES: &[(Section, &str)] = &[
    (
        Section::Story,
        "problemstatement statement problem description problemdescription task legend story 문제 문제설명 問題文 問題",
    ),
    (
        Section::Input,
        "input inputs inputformat inputspecification inputdata theinput inputdescription inputandoutput \
        입력 입력형식 입력설명 入力 入力形式",
    ),
    (
        Section::Constraints,
        "constraints constraint limits limit restrictions inputconstraints 제한 제한사항 제약 제약조건 제한조건 制約 制約条件 制限",
    ),
    (
        Section::Output,
        "output outputs outputformat outputspecification outputdata theoutput outputdescription 출력 출력형식 출력설명 出力 出力形式",
    ),
    (Section::Interaction, "interaction interactionprotocol 인터랙션 상호작용 入出力"),
    (Section::Samples, "example examples sample samples sampletests sampletest 예제 입출력예 入出力例"),
    (
        Section::SampleInput,
        "sampleinput exampleinput inputexample inputsample 예제입력 입력예제 입력예시 입력예 入力例",
    ),
    (
        Section::SampleOutput,
        "sampleoutput exampleoutput outputexample outputsample outputforsampleinput 예제출력 출력예제 출력예시 출력예 出力例",
    ),
    (
        Section::Other,
        "note notes hint hints explanation scoring subtasks subtask partialscore partialpoints source \
        followup 힌트 노트 출처 서브태스크 알고리즘분류 채점및기타정보 部分点 小課題 注意 注記",
    ),
];
const MAX_TITLE_BYTES: usize = 60;

/// Follows the headings of a statement. `Input` below `Example` is a sample's.
#[derive(Default)]
pub(super) struct Sections {
    is_in_samples: bool,
}

impl Sections {
    /// The section that this line begins, if it is a known heading.
    pub fn enter(&mut self, line: &str) -> Option<Section> {
        if line.len() > MAX_TITLE_BYTES
            || line.contains(['_', '`', '≤', '=', '[', '"'])
            || line.trim_end().ends_with(['.', '。'])
        {
            return None;
        }
        // `Output: 7` is a line of a function's example.
        if line.split_once(':').is_some_and(|(_, value)| !value.trim().is_empty()) {
            return None;
        }
        let letters: String =
            line.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect();
        let title = letters.trim_end_matches("copy").trim_end_matches("복사");
        let (section, _) = TITLES.iter().find(|(_, titles)| titles.split(' ').any(|known| known == title))?;
        let section = match section {
            Section::Input if self.is_in_samples => Section::SampleInput,
            Section::Output if self.is_in_samples => Section::SampleOutput,
            section => *section,
        };
        self.is_in_samples = match section {
            Section::Samples => true,
            Section::Story | Section::Constraints => false,
            _ => self.is_in_samples,
        };
        Some(section)
    }
}
