<?php
// Move the site in the current folder from its first URL to this copy's, and switch its theme.
[, $first_url, $new_theme] = $argv;
$_SERVER['HTTP_HOST'] = parse_url(getenv('SITE_URL'), PHP_URL_HOST);
require 'wp-load.php';

foreach ([[$wpdb->posts, 'post_content'], [$wpdb->posts, 'guid']] as [$table, $column]) {
    $wpdb->query($wpdb->prepare("UPDATE $table SET $column = REPLACE($column, %s, %s)", $first_url, WP_HOME));
}
switch_theme($new_theme);
flush_rewrite_rules(false);
