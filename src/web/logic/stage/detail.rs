//! With less room the stage shows less, and never smaller text. These are the steps, with their sizes.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Servers with their sums, and clients in groups.
    Overview,
    /// Every member and client, with its name, count and state.
    Brief,
    #[default]
    Full,
}

/// In the stage's units, each of which is at least a pixel.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub member_width: f64,
    pub client_width: f64,
    /// How far the tab for connections stands out of its server.
    pub gate_width: f64,
    /// The margins between a cluster's edges and its servers.
    pub left_lanes: f64,
    pub right_lanes: f64,
    pub column_gap: f64,
    pub padding: f64,
    /// The least room between the clients and the servers.
    pub gutter: f64,
    pub stray_height: f64,
}

impl Detail {
    pub fn name(self) -> &'static str {
        match self {
            Self::Overview => "overview",
            Self::Brief => "brief",
            Self::Full => "full",
        }
    }

    pub fn less(self) -> Option<Self> {
        match self {
            Self::Overview => None,
            Self::Brief => Some(Self::Overview),
            Self::Full => Some(Self::Brief),
        }
    }

    pub fn more(self) -> Option<Self> {
        match self {
            Self::Overview => Some(Self::Brief),
            Self::Brief => Some(Self::Full),
            Self::Full => None,
        }
    }

    pub const fn sizes(self) -> Sizes {
        let brief = Sizes {
            member_width: 196.0,
            client_width: 112.0,
            gate_width: 24.0,
            left_lanes: 32.0,
            right_lanes: 14.0,
            column_gap: 48.0,
            padding: 4.0,
            gutter: 30.0,
            stray_height: 24.0,
        };
        match self {
            Self::Overview => Sizes { member_width: 124.0, ..brief },
            Self::Brief => brief,
            Self::Full => Sizes {
                member_width: 284.0,
                client_width: 160.0,
                gate_width: 36.0,
                left_lanes: 44.0,
                right_lanes: 20.0,
                column_gap: 70.0,
                padding: 6.0,
                gutter: 44.0,
                stray_height: 52.0,
            },
        }
    }
}

impl Sizes {
    pub fn server_width(self) -> f64 {
        self.member_width + 4.0 * self.padding
    }

    /// Where room allows, for long names.
    pub fn widened(self, by: f64) -> Self {
        Self { member_width: self.member_width + by, client_width: self.client_width + (by / 2.0).round(), ..self }
    }
}
