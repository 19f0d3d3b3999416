mod expansion;
mod respelling;
mod saved_files;
mod scripts;
