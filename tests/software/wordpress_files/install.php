<?php
// Install WordPress in the current folder, with the content that arrives as JSON on stdin.
$site = json_decode(stream_get_contents(STDIN), true);
(new mysqli('localhost', 'root', '', '', 0, getenv('SITE_SOCKET')))->query('CREATE DATABASE wordpress');

define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = parse_url(getenv('SITE_URL'), PHP_URL_HOST);
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';

wp_set_current_user(wp_install($site['name'], 'studio', 'studio@wordpress.invalid', true)['user_id']);
foreach (get_posts(['post_type' => ['post', 'page'], 'post_status' => 'any']) as $sample) {
    wp_delete_post($sample->ID, true);
}
foreach ([
    'blogdescription' => $site['tagline'],
    'timezone_string' => 'Europe/London',
    'posts_per_page' => 5,
    'page_comments' => 1,
    'comments_per_page' => 5,
    'show_avatars' => 0,
    'uploads_use_yearmonth_folders' => 0,
    'offline_embeds' => $site['embeds'],
] as $option => $value) {
    update_option($option, $value);
}
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%postname%/');

foreach ($site['posts'] as $entry) {
    $date = "$entry[day] 09:30:00";
    $id = wp_insert_post([
        'post_type' => $entry['type'] ?? 'post',
        'post_status' => 'publish',
        'post_name' => $entry['slug'],
        'post_title' => $entry['title'],
        'post_date' => $date,
        'post_password' => $entry['password'] ?? '',
        'post_category' => isset($entry['category']) ? [wp_create_category($entry['category'])] : [],
    ]);
    $names = [];
    foreach ($entry['files'] ?? [] as $name) {
        $file = wp_upload_dir()['path'] . "/$name";
        $attachment = wp_insert_attachment([
            'post_title' => $site['library'][$name][0],
            'post_content' => $site['library'][$name][1],
            'post_mime_type' => wp_check_filetype($name)['type'],
            'post_date' => $date,
        ], $file, $id);
        wp_update_attachment_metadata($attachment, wp_generate_attachment_metadata($attachment, $file));
        $names["{id:$name}"] = $attachment;
        $names["{page:$name}"] = get_attachment_link($attachment);
    }
    wp_update_post(wp_slash(['ID' => $id, 'post_content' => strtr($entry['content'], $names)]));
    if (isset($entry['featured'])) {
        set_post_thumbnail($id, $names["{id:$entry[featured]}"]);
    }
    foreach ($entry['comments'] ?? [] as $number => $text) {
        wp_insert_comment([
            'comment_post_ID' => $id,
            'comment_author' => 'Reader ' . ($number + 1),
            'comment_content' => $text,
            'comment_date' => date('Y-m-d H:i:s', strtotime("$date +$number days")),
        ]);
    }
}
$wpdb->query("UPDATE $wpdb->posts SET post_modified = post_date, post_modified_gmt = post_date_gmt");
