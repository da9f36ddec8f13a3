<?php
// Do for PHP's own server what a web server does: files first, with ranges, then WordPress.
$file = $_SERVER['DOCUMENT_ROOT'] . urldecode(parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH));
if (!is_file($file)) {
    $_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
    unset($_SERVER['PATH_INFO']);
    require $_SERVER['DOCUMENT_ROOT'] . '/index.php';
} elseif (str_ends_with($file, '.mp4') && preg_match('/^bytes=(\d+)-(\d*)$/', $_SERVER['HTTP_RANGE'] ?? '', $range)) {
    $size = filesize($file);
    $last = $range[2] === '' ? $size - 1 : min($range[2], $size - 1);
    header('Content-Type: video/mp4', true, 206);
    header("Content-Range: bytes $range[1]-$last/$size");
    header('Content-Length: ' . ($last - $range[1] + 1));
    echo file_get_contents($file, false, null, $range[1], $last - $range[1] + 1);
} else {
    return false;
}
