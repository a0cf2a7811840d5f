//! Pages, the API and git over HTTP.
