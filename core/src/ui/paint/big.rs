//! Lettering five pixels tall, for the title and the countdown.

fn pixels(letter: char) -> [&'static str; 5] {
    match letter {
        '0' => ["###", "# #", "# #", "# #", "###"],
        '1' => [" # ", "## ", " # ", " # ", "###"],
        '2' => ["###", "  #", "###", "#  ", "###"],
        '3' => ["###", "  #", " ##", "  #", "###"],
        '4' => ["# #", "# #", "###", "  #", "  #"],
        '5' => ["###", "#  ", "###", "  #", "###"],
        '6' => ["###", "#  ", "###", "# #", "###"],
        '7' => ["###", "  #", "  #", "  #", "  #"],
        '8' => ["###", "# #", "###", "# #", "###"],
        '9' => ["###", "# #", "###", "  #", "###"],
        'B' => ["## ", "# #", "## ", "# #", "## "],
        'E' => ["###", "#  ", "## ", "#  ", "###"],
        'I' => ["#"; 5],
        'L' => ["#  ", "#  ", "#  ", "#  ", "###"],
        'M' => ["#   #", "## ##", "# # #", "#   #", "#   #"],
        'N' => ["#  #", "## #", "# ##", "#  #", "#  #"],
        'O' => [" ## ", "#  #", "#  #", "#  #", " ## "],
        'S' => [" ##", "#  ", " # ", "  #", "## "],
        'T' => ["###", " # ", " # ", " # ", " # "],
        'W' => ["#   #", "#   #", "# # #", "## ##", "#   #"],
        'R' => ["## ", "# #", "## ", "# #", "# #"],
        _ => [" "; 5],
    }
}

fn pixel_row(text: &str, y: usize) -> String {
    text.chars().filter_map(|letter| pixels(letter).get(y).copied()).collect::<Vec<_>>().join(" ")
}

/// Five rows, two columns a pixel.
pub fn big(text: &str) -> Vec<String> {
    (0..5).map(|y| pixel_row(text, y).replace(' ', "  ").replace('#', "██")).collect()
}

/// Three rows, one column a pixel.
pub fn big_halved(text: &str) -> Vec<String> {
    let pair = |y| {
        let (upper, lower) = (pixel_row(text, y), pixel_row(text, y + 1));
        let halves = upper.chars().zip(lower.chars().chain(std::iter::repeat(' ')));
        let block = |halves| match halves {
            ('#', '#') => '█',
            ('#', _) => '▀',
            (_, '#') => '▄',
            _ => ' ',
        };
        halves.map(block).collect()
    };
    [0, 2, 4].map(pair).into()
}
