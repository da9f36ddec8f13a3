// Follow every link of a site with spider-rs.
const { Website } = require("@spider-rs/spider-rs");

new Website(process.argv[2]).withRespectRobotsTxt(true).build().crawl();
