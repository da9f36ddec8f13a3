<?php
// A must-use plug-in that stops every request and mail, and answers for the video hosts.
add_filter('pre_http_request', fn() => new WP_Error('offline', 'This site is offline.'));
add_filter('pre_wp_mail', '__return_false');
add_filter('pre_oembed_result', function ($result, $url) {
    $embed = get_option('offline_embeds')[$url] ?? null;
    return $embed ? sprintf(
        '<iframe title="%s" width="640" height="360" src="%s" frameborder="0" allowfullscreen></iframe>',
        esc_attr($embed['title']),
        esc_attr($embed['src'])
    ) : false;
}, 10, 2);
