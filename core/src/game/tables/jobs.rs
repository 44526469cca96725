//! The jobs that a gallery can set.

/// What a [`Job`] is called, and how it differs from the haul.
pub struct JobRow {
    pub title: &'static str,
    pub blurb: &'static str,
    /// Of the cart's usual speed.
    pub speed_percent: u32,
    /// Only the haul has shut gates.
    pub has_gates: bool,
    /// What happens along the rail, at which metre it first does, and after how many more.
    pub stages: Option<(JobStage, u16, u16)>,
}

/// What a [`Job`] puts in the crew's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobStage {
    /// Points lie ahead. Unless they are thrown, the cart crashes there.
    Points,
    /// The cart stands and drills, while enemies pour from a breach.
    Drill,
    /// The fire dies, until every beacon is lit.
    Beacons,
    /// Rubble falls ahead, and a prop can hold the roof up.
    Rockfall,
}

const fn row(title: &'static str, blurb: &'static str, speed_percent: u32, stages: (JobStage, u16, u16)) -> JobRow {
    JobRow { title, blurb, speed_percent, has_gates: false, stages: Some(stages) }
}

table! {
    /// What the crew must do in one gallery.
    #[derive(Default)]
    Job: JobRow {
        #[default]
        Haul => JobRow { title: "Haul", blurb: "Push the cart, and open the gates in its way.", speed_percent: 110,
            has_gates: true, stages: None },
        Runaway => row("Runaway", "The cart rolls by itself. Throw the points ahead.", 112, (JobStage::Points, 14, 21)),
        Siege => row("Siege", "Defend the cart while it drills through rock.", 175, (JobStage::Drill, 25, 62)),
        DeadFire => row("Dead Fire", "The fire keeps dying. Light beacons in the dark.", 135, (JobStage::Beacons, 22, 62)),
        Collapse => row("Collapse", "The roof falls behind you. Do not stop.", 112, (JobStage::Rockfall, 18, 32)),
    }
}
