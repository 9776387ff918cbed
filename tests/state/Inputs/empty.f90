program empty
end program
