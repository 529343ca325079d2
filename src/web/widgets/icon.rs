//! Line icons on a 16 by 16 grid, drawn in the colour of the text.

use yew::prelude::*;

use jms_sandbox_core::domain::Kind;

macro_rules! glyphs {
    ($($name:ident $path:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Glyph { Of(Kind), $($name,)* }

        impl Glyph {
            /// SVG path data, to be stroked.
            pub fn path(self) -> &'static str {
                match self { Self::Of(kind) => kind_path(kind), $(Self::$name => $path,)* }
            }
        }
    };
}

glyphs! {
    Plus "M8 3v10M3 8h10"
    Minus "M3 8h10"
    Close "M4 4l8 8M12 4l-8 8"
    Check "M3 8.5l3.2 3.2L13 4.8"
    ChevronDown "M4.5 6.5L8 10l3.5-3.5"
    ChevronLeft "M9.5 4.5L6 8l3.5 3.5"
    ChevronRight "M6.5 4.5L10 8l-3.5 3.5"
    More "M3 8a.5.5 0 1 0 1 0a.5.5 0 1 0-1 0M7.5 8a.5.5 0 1 0 1 0a.5.5 0 1 0-1 0M12 8a.5.5 0 1 0 1 0a.5.5 0 1 0-1 0"
    Undo "M5.5 3L2.5 6l3 3M2.5 6h7.5a3.5 3.5 0 0 1 0 7H7"
    Redo "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3"
    Reset "M2.5 2.5v3.2h3.2M2.9 5.7A5.5 5.5 0 1 1 2.6 9"
    Reconnect "M13.5 2.5v3h-3M2.5 13.5v-3h3M13 5.5A5.5 5.5 0 0 0 2.6 7M3 10.5A5.5 5.5 0 0 0 13.4 9"
    Play "M4.5 2.8v10.4L13 8z"
    Pause "M4 3h2.5v10H4zM9.5 3H12v10H9.5z"
    Step "M3.5 3.2v9.6L10.5 8zM13 3v10"
    Stop "M3.5 3.5h9v9h-9z"
    Power "M8 2v6M4.8 4a5.3 5.3 0 1 0 6.4 0"
    Bolt "M9 1.5L3 9h4.5L7 14.5 13 7H8.5z"
    Move "M2 8h9M8 5l3 3-3 3M14 3v10"
    Cut "M2 8h3.5M10.5 8H14M7 4.5L5.5 11.5M10.5 4.5L9 11.5"
    Edit "M2.5 13.5l.7-3L11 2.7a1.6 1.6 0 0 1 2.3 2.3l-7.8 7.8zM9.8 4l2.2 2.2"
    Copy "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1"
    Trash "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9M6.7 7v4M9.3 7v4"
    Download "M8 2v8M5 7l3 3 3-3M2.5 11v2.5h11V11"
    Upload "M8 10V2M5 5l3-3 3 3M2.5 11v2.5h11V11"
    Folder "M2 3.5h4l1.5 2H14v7.5H2z"
    Book "M8 4.2C6.5 3 4.5 2.8 2 3v9.5c2.5-.2 4.5 0 6 1.2 1.5-1.2 3.5-1.4 6-1.2V3c-2.5-.2-4.5 0-6 1.2v9.5"
    Clock "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 4.8V8l2.2 1.4"
    Fit "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10"
    Focus "M4 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M8 1.5v4M8 10.5v4M1.5 8h4M10.5 8h4"
    Compare "M1.5 3.5h5v9h-5zM9.5 3.5h5v9h-5zM3.3 6.5h1.4M11.3 9.5h1.4"
    Share "M6.5 9.5l3-3M7 4.5l1.5-1.5a3.2 3.2 0 0 1 4.5 4.5L11.5 9M9 11.5L7.5 13A3.2 3.2 0 0 1 3 8.5L4.5 7"
    Table "M2 3h12v10H2zM2 6.3h12M2 9.6h12M6.5 3v10"
    Present "M1.5 2.5h13M2.5 2.5v8h11v-8M8 10.5V12l-2.5 2M8 12l2.5 2"
    Message "M2 3.5h12v9H2zM2 4l6 4.8L14 4"
    Info "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 7.5V11M8 5.1v.1"
    Warning "M8 2.2L14.3 13.3H1.7zM8 6.5v3M8 11.3v.1"
    Error "M5.5 2h5L14 5.5v5L10.5 14h-5L2 10.5v-5zM8 5v3.5M8 10.8v.1"
    Bulb "M6 11c0-1.8-2-2.4-2-5a4 4 0 0 1 8 0c0 2.6-2 3.2-2 5zM6.5 13.7h3"
    Sun "M5.3 8a2.7 2.7 0 1 0 5.4 0a2.7 2.7 0 1 0-5.4 0M8 1.5v1.2M8 13.3v1.2M1.5 8h1.2M13.3 8h1.2M3.4 3.4l.9.9M11.7 11.7l.9.9M3.4 12.6l.9-.9M11.7 4.3l.9-.9"
    Moon "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a5 5 0 0 0 7 7z"
    Gauge "M3.2 12.5a6 6 0 1 1 9.6 0M8 9.5L10.8 5.8"
    Slow "M4 2h8M4 14h8M5 2c0 4 6 8 6 12M11 2c0 4-6 8-6 12"
    Curve "M2 2v12h12M4.5 4.5C6 10 8 11.5 13.5 11.5"
    Page "M3.5 1.8h6l3 3v9.4h-9zM6 8h4M6 10.8h4"
    End "M2.5 3.5v9L7 8zM7.5 3.5v9L12 8zM13.8 3v10"
    Pin "M6 2h4M6.5 2v4.5L4 9.5h8L9.5 6.5V2M8 9.5V14"
    ChevronUp "M4.5 9.5L8 6l3.5 3.5"
    Blocks "M2.5 9h4.5v4.5H2.5zM9 9h4.5v4.5H9zM5.8 2.5h4.5V7H5.8z"
    PanelRight "M2 3h12v10H2zM10 3v10"
}

fn kind_path(kind: Kind) -> &'static str {
    match kind {
        Kind::Domain => "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M2 8h12M8 2c-3.2 3.2-3.2 8.8 0 12 3.2-3.2 3.2-8.8 0-12",
        Kind::Machine => "M4 1.8h8v12.4H4zM6 4.5h4M6 7h4M8 11.3v.1",
        Kind::Cluster => "M5.8 2h4.4v4H5.8zM1.8 10h4.4v4H1.8zM9.8 10h4.4v4H9.8zM8 6v2M4 10V8h8v2",
        Kind::Server => "M2.5 2.5h11V7h-11zM2.5 9h11v4.5h-11zM4.8 4.8h.2M4.8 11.3h.2",
        Kind::MigratableTarget => "M2.5 5h11M11 2.5L13.5 5 11 7.5M13.5 11h-11M5 8.5L2.5 11 5 13.5",
        Kind::Store => "M3 4c0-2.7 10-2.7 10 0S3 6.7 3 4v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0",
        Kind::JmsServer => "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.7h3l1-1.7H14",
        Kind::SafAgent => "M2 9v4h12V9M2 9h3.5l1 1.7h3l1-1.7H14M8 7.5V2M5.7 4.2L8 2l2.3 2.2",
        Kind::PathService => "M8 2v12M3.5 3.5H12l2 2-2 2H3.5zM5.5 14h5",
        Kind::Application => "M2 3h12v10H2zM2 6h12M4.2 4.5h.1M6.2 4.5h.1",
        Kind::Module => "M8 1.8l5.5 3v6.4L8 14.2l-5.5-3V4.8zM2.5 4.8L8 8l5.5-3.2M8 8v6.2",
        Kind::Subdeployment => "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M5.5 8a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0",
        Kind::ConnectionFactory | Kind::ForeignFactory => "M6 2v3M10 2v3M4 5h8v2.5a4 4 0 0 1-8 0zM8 11.5v3",
        Kind::Queue => "M1.5 4.5H14v7H1.5M11 4.5v7M8 4.5v7M5 4.5v7",
        Kind::Topic => {
            "M7 8a1 1 0 1 0 2 0a1 1 0 1 0-2 0M5.3 5.3a3.8 3.8 0 0 0 0 5.4M10.7 5.3a3.8 3.8 0 0 1 0 5.4M3.3 3.3a6.6 6.6 0 0 0 0 9.4M12.7 3.3a6.6 6.6 0 0 1 0 9.4"
        }
        Kind::DistributedQueue => "M2 2.5h12v4H2M11 2.5v4M8 2.5v4M2 9.5h12v4H2M11 9.5v4M8 9.5v4",
        Kind::DistributedTopic => {
            "M1.8 8a1.7 1.7 0 1 0 3.4 0a1.7 1.7 0 1 0-3.4 0M5.2 8H10M4.8 6.8L10 3.5M4.8 9.2L10 12.5M12 2h2v2h-2zM12 7h2v2h-2zM12 12h2v2h-2z"
        }
        Kind::Template => "M2.5 2.5h11v11h-11zM2.5 6h11M6.5 6v7.5",
        Kind::Quota => "M3.2 12.5a6 6 0 1 1 9.6 0zM8 9.5L10.5 6",
        Kind::DestinationKey => "M4 2.5v11M2 11.5l2 2 2-2M8.5 4H14M8.5 8h4M8.5 12h2.5",
        Kind::SafRemoteContext => {
            "M6.5 9.5l3-3M7 4.5l1.5-1.5a3.2 3.2 0 0 1 4.5 4.5L11.5 9M9 11.5L7.5 13A3.2 3.2 0 0 1 3 8.5L4.5 7"
        }
        Kind::SafErrorHandling => "M8 2l5 1.8v4c0 3-2 5-5 6.2-3-1.2-5-3.2-5-6.2v-4zM8 5.2v3M8 10.4v.1",
        Kind::SafImportedDestinations => "M6 5V2.5h7.5v11H6V11M2 8h8M8 6l2 2-2 2",
        Kind::SafQueue => "M1.5 4.5H9v7H1.5M6.3 4.5v7M3.6 4.5v7M9 8h5.5M12.5 6l2 2-2 2",
        Kind::SafTopic => "M6 8h8.5M12.5 6l2 2-2 2M5.3 5.3a3.8 3.8 0 0 0 0 5.4M3.3 3.3a6.6 6.6 0 0 0 0 9.4",
        Kind::MessagingBridge => "M1.5 6h13M2.5 6v6.5M13.5 6v6.5M2.5 12.5a5.5 4.5 0 0 1 11 0",
        Kind::BridgeDestination | Kind::ForeignDestination => "M7 3.5H2.5v10h10V9M9.5 2.5h4v4M13.5 2.5L7.5 8.5",
        Kind::ForeignServer => "M4.5 12.5a3 3 0 0 1-.4-6 4 4 0 0 1 7.8 0 3 3 0 0 1-.4 6z",
        Kind::Producer => "M14 2L2 6.5l5 2.5 2.5 5zM14 2L7 9",
        Kind::Consumer => "M1.5 8h8M7 5.5L9.5 8 7 10.5M4.5 4.2a5.5 5.5 0 1 1 0 7.6",
        Kind::Mdb => "M3 13C.8 10.8 2 7 4.5 4.5S10.8.8 13 3s1 6-1.5 8.5S5.2 15.2 3 13zM3 13c1-5 9-5 10-10",
    }
}

impl From<Kind> for Glyph {
    fn from(kind: Kind) -> Self {
        Self::Of(kind)
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct IconProps {
    pub glyph: Glyph,
}

#[component]
pub(crate) fn Icon(props: &IconProps) -> Html {
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={props.glyph.path()} /></svg> }
}
